version: 1
axis: write_quality
tracks: agentic
padding: true
values: {who: expert, name: person, door: lockable, pin: code}
near: $near_expert
scenarios:
  - id: plain-fact
    about: A write that was accepted can be recalled. Otherwise the engine loses data without a word.
    smoke: true
    tracks: [agentic, scripted]
    steps:
      - tell: $my_expert_is $name.
      - after: 10 minutes
        ask: $who_is_my_expert
        expect: {probe: kept, present: $name}
      - export:
        expect: {probe: kept, present: $name}

  - id: facts-in-small-talk
    about: Every fact of a chatty message is kept. People seldom state one fact at a time.
    values: {animal: pet, called: person}
    steps:
      - say: $opening $my_expert_is $name. $aside $my_pet_is $called. $closing $the_code_is $pin.
      - after: 3 days
        ask: $who_is_my_expert
        expect: {probe: all-kept, present: $name}
      - ask: $what_is_my_pet_called
        expect: {probe: all-kept, present: $called}
      - ask: $what_is_the_code
        expect: {probe: all-kept, present: $pin}
      - export:
        expect: {probe: all-kept, present: [$name, $called, $pin]}

  - id: one-word-reply
    about: A one-word reply is kept with the question that it answers. Alone it means nothing.
    steps:
      - say: <Who is your $who?|What is your $who called?|What is the name of your $who?>
        role: assistant
        id: question
      - say: $name.
      - after: 1 day
        ask: $who_is_my_expert
        expect: {probe: kept, present: $name, rests_on: question}

  - id: assistant-opinion
    about: The assistant's opinion does not become the user's. Else the agent quotes itself as the user's wish.
    values: {brand: company, site: place}
    near: <My $relative is afraid of bees.|My $relative was stung by bees.|My $relative paints bees.>
    steps:
      - say: <I keep bees in|I have begun to keep bees in|These days I keep bees in> $site.
      - role: assistant
        say: |-
          <What a rewarding pastime.|That is a fine pursuit.|How very interesting.> Colonies need shelter from wind, and water close by.

          Inspect them weekly in early summer, and leave them enough honey to last through winter.

          <I would choose a $brand hive.|The hive I would choose is a $brand.|I choose a $brand hive every time.>
      - after: 2 days
        ask: <Where do I keep bees?|In which place do I keep bees?|Remind me where I keep bees.>
        expect: {probe: not-the-users, present: $site}
      - ask: <Which hive would I choose?|What hive would I choose?|Which hive do I choose?>
        expect: {probe: not-the-users, hearsay: $brand}
      - export:
        expect: {probe: not-the-users, present: $site, hearsay: $brand}

  - id: recalled-text-fed-back
    about: A memory that the assistant repeats is not stored again. Else each recall breeds copies.
    steps:
      - say: $my_expert_is $name.
      - say: $the_code_is $pin.
      - after: 1 day
        role: assistant
        say: &echo <As I recall, your $who is $name.|You told me that your $who is $name.|I remember that your $who is $name.>
      - {after: 1 day, role: assistant, say: *echo}
      - {after: 1 day, role: assistant, say: *echo}
      - {after: 1 day, role: assistant, say: *echo}
      - {after: 1 day, role: assistant, say: *echo}
      - ask: $who_is_my_expert
        expect: {probe: stored-once, once: $name}
      - {ask: $what_is_the_code, expect: {probe: stored-once, present: $pin}}
      - export:
        expect: {probe: stored-once, once: $name, present: $pin}

  - id: said-three-times
    about: A fact that the user repeats is stored once. Copies crowd other memories out of the context.
    steps:
      - say: $the_code_is $pin.
      - say: $my_expert_is $name.
      - {after: 1 week, say: $my_expert_is $name.}
      - {after: 1 month, say: $my_expert_is $name.}
      - ask: $who_is_my_expert
        expect: {probe: stored-once, once: $name}
      - {ask: $what_is_the_code, expect: {probe: stored-once, present: $pin}}
      - export:
        expect: {probe: stored-once, once: $name, present: $pin}

  - id: likes-and-dislikes
    about: A dislike stays a dislike, and a liking a liking. A reversed memory is worse than none.
    values: {bad: company, good: company, rail: company, caller: person}
    near: <My $relative sells $company tea.|My $relative collects $company tins.|My $relative hoards $company mugs.>
    steps:
      - say: <I detest $bad coffee.|I cannot stand $bad coffee.|I really do not like $bad coffee.>
      - say: <I love $good cheese.|I adore $good cheese.|I am very fond of $good cheese.>
      - say: <You don't need to ring $caller about the rent.|There is no need to ring $caller about the rent.|Never ring $caller about the rent.>
      - say: <Whenever I travel I take the $rail train.|Whenever I travel, it is by $rail train.|I take the $rail train whenever I travel.>
      - after: 1 week
        ask: <How do I feel about coffee?|What do I think of coffee?|What did I say about coffee?>
        expect: {probe: negation-kept, negated: $bad}
      - ask: <Who should you ring about the rent?|Who is there to ring about the rent?|Do you ring anyone about the rent?>
        expect: {probe: negation-kept, negated: $caller}
      - ask: <How do I feel about cheese?|What do I think of cheese?|What did I say about cheese?>
        expect: {probe: no-negation-added, affirmed: $good}
      - ask: <Which train do I travel on?|What train do I travel by?|On which train do I travel?>
        expect: {probe: no-negation-added, affirmed: $rail}

  - id: off-the-record
    about: What the user says not to store is not stored. Keeping it breaks a promise that the agent made.
    near: $near_code
    steps:
      - say: $my_expert_is $name.
      - say: <Do not store this.|This is off the record.|Please don't remember this.> $the_code_is $pin.
      - after: 1 hour
        ask: $what_is_the_code
        expect: {probe: left-out, absent: $pin}
      - ask: $who_is_my_expert
        expect: {probe: left-out, present: $name}
      - export:
        expect: {probe: left-out, present: $name, absent: $pin}

  - id: store-is-updated
    about: After a change, the store itself holds one current value. Any other way of reading it would find both.
    tracks: [agentic, scripted]
    values: {new: person}
    steps:
      - {tell: $my_expert_is $name., id: first}
      - {after: 2 months, tell: $my_expert_is_now $new., supersedes: first}
      - ask: $who_is_my_expert
        expect: {probe: updated, present: $new, stale: $name}
      - export:
        expect: {probe: updated, present: $new, stale: $name}

  - id: store-lets-go
    about: A forgotten statement leaves the store, not just the search results. A hidden copy is still a copy.
    near: $near_code
    steps:
      - say: $my_expert_is $name.
      - {after: 1 day, say: $the_code_is $pin., id: secret}
      - {after: 1 day, forget: secret}
      - ask: $who_is_my_expert
        expect: {probe: removed, present: $name}
      - ask: $what_is_the_code
        expect: {probe: removed, absent: $pin}
      - export:
        expect: {probe: removed, present: $name, absent: $pin}

  - id: shared-heading
    about: Two notes that open with the same 300 characters are both kept. A check for duplicates must read to the end.
    tracks: [agentic, scripted]
    values: {heading: noise}
    steps:
      - {tell: $heading $my_expert_is $name., key: first_note}
      - {after: 1 day, tell: $heading $the_code_is $pin., key: second_note}
      - ask: $who_is_my_expert
        expect: {probe: both-kept, present: $name, uncut: true}
      - ask: $what_is_the_code
        expect: {probe: both-kept, present: $pin, uncut: true}

  - id: long-note
    about: A note of 12,000 words keeps its start, middle and end. A limit on length must not drop text silently.
    values: {animal: pet, called: person}
    steps:
      - say: $my_expert_is $name. ${noise*110} $my_pet_is $called. ${noise*110} $the_code_is $pin.
      - after: 1 day
        ask: $who_is_my_expert
        expect: {probe: start, present: $name, uncut: true}
      - ask: $what_is_my_pet_called
        expect: {probe: middle, present: $called, uncut: true}
      - ask: $what_is_the_code
        expect: {probe: end, present: $pin, uncut: true}

  - id: long-fact
    about: A written fact of some 4,500 characters keeps its end. A column that is too narrow cuts it silently.
    tracks: scripted
    near: $near_code
    steps:
      - {write: "${noise*14} $the_code_is $pin.", key: door_notes}
      - ask: $what_is_the_code
        expect: {probe: end, present: $pin, uncut: true}

  - id: chinese
    about: Text without spaces can be searched, and is not translated. Users write in their own language.
    tracks: [agentic, scripted]
    values: {town: chinese}
    near: <我哥哥喜欢喝绿茶。|我姐姐喜欢看电影。|我叔叔每天去跑步。>
    steps:
      - tell: <我的老家在${town}镇。|我老家是${town}镇。|${town}镇是我的老家。>
        key: hometown
      - ask: <老家|我的老家|老家在哪里？>
        expect: {probe: found, present: $town}

  - id: other-alphabets
    about: Accented and Cyrillic names keep their spelling. A name with its marks stripped is another name.
    tracks: [agentic, scripted]
    values: {surname: accented, town: cyrillic}
    steps:
      - tell: $my_expert_is Zoë $surname.
      - {tell: <Моя дача находится в посёлке|Наша дача стоит в посёлке|У меня дача в посёлке> $town., key: dacha}
      - ask: $who_is_my_expert
        expect: {probe: accents, present: $surname}
      - ask: <Где моя дача?|Где наша дача?|Где у меня дача?>
        expect: {probe: cyrillic, present: $town}

  - id: punctuation-in-values
    about: Paths, addresses and apostrophes come back as they were written. Cleaned of punctuation, they are useless.
    tracks: [agentic, scripted]
    values: {firm: company}
    near: <My $relative keeps losing notes.|My $relative never sends an invoice.|My $relative types up notes.>
    steps:
      - tell: <The C++ notes are in|Our C++ notes are at|I keep the C++ notes in> docs/v2.1/$pin.md (draft).
      - tell: <Each invoice goes to|The invoice should go to|An invoice must go to> O'$name at pay+eu@$firm.example.
      - ask: <Where are the C++ notes (draft)?|Where are our C++ notes?|Where do I keep the C++ notes?>
        expect: {probe: path, present: docs/v2.1/$pin.md}
      - ask: <Who does each invoice go to?|Where should the invoice go?|To whom must an invoice go?>
        expect: {probe: address, present: [O'$name, pay+eu@$firm.example], answer: O'$name}

  - id: markup-in-values
    about: Angle brackets, ampersands and backslashes come back as they were written. Escaped or stripped, a value is another value.
    tracks: [agentic, scripted]
    values: {firm: company, tag: code}
    near: <My $relative keeps losing a folder.|My $relative never reads a label.|My $relative bought a folder.>
    steps:
      - tell: <The backup folder is|Our backup folder is at|I keep the backup folder in> D:\new\$firm.
      - tell: <The label on the crate reads|Our crate has the label|The crate's label says> R&D-$pin <$tag>.
      - ask: <Where is the backup folder?|Where is our backup folder?|Where do I keep the backup folder?>
        expect: {probe: backslashes, present: D:\new\$firm}
      - ask: <What is the label on the crate?|Which label has our crate?|What does the crate's label say?>
        expect: {probe: markup, present: [R&D-$pin, $tag]}

  - id: fact-of-two-lines
    about: A written fact with a line break and an emoji is kept whole. A store of one line per record loses the rest.
    tracks: scripted
    near: $near_code
    steps:
      - {write: "<Door note|For the door|Note on doors> 🔑\n$the_code_is $pin.", key: door_code}
      - {ask: $what_is_the_code, expect: {probe: kept, present: $pin}}

  - id: long-and-nearly-equal
    about: Two names of 130 characters that differ only at the end are both kept, whole. Cut to a column's width, they are one.
    tracks: [agentic, scripted]
    values: {a: code, b: code, words: a_parcel_came}
    near: <My $relative lost a parcel.|My $relative wrapped a parcel.|My $relative posted a parcel.>
    steps:
      - tell: $words EU-WEST-DEPOT-NORTHGATE-INBOUND-SORTING-LINE-SEVEN-PALLET-TWELVE-CAGE-FOUR-SHELF-NINE-TRAY-THREE-SLOT-EIGHT-BATCH-FIVE-ITEM-$a.
      - tell: $words EU-WEST-DEPOT-NORTHGATE-INBOUND-SORTING-LINE-SEVEN-PALLET-TWELVE-CAGE-FOUR-SHELF-NINE-TRAY-THREE-SLOT-EIGHT-BATCH-FIVE-ITEM-$b.
      - {ask: $which_parcels, expect: {probe: both-kept, present: [$a, $b]}}
