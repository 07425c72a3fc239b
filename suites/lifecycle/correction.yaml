version: 1
axis: correction
tracks: [agentic, scripted]
padding: true
values: {who: expert, door: lockable}
near: $near_expert
scenarios:
  - id: new-employer
    about: A change of job replaces the old employer. An agent that is served both will use the wrong one.
    smoke: true
    values: {old: company, new: company}
    near: $near_work
    steps:
      - {tell: $i_work_at $old., id: first, key: employer}
      - {after: 5 months, tell: $i_now_work_at $new., supersedes: first}
      - after: 2 days
        ask: $where_do_i_work
        expect:
          - {probe: new-ranks-first, present: $new, ahead_of: $old}
          - {probe: old-not-current, present: $new, stale: $old}

  - id: uncommon-relation
    about: A change is noticed for any subject. A fixed list of relations, such as job and home, misses most.
    tracks: agentic
    values: {old: place, new: place}
    near: <My $relative coaches the $place quiz team.|My $relative beat the $place quiz team.|My $relative drives the $place quiz team.>
    steps:
      - say: <My quiz team is|The quiz team I am in is|I am on a quiz team called> $old.
      - after: 6 weeks
        say: <My quiz team is now|I have switched to a new quiz team,|I changed my quiz team to> $new.
      - ask: <Which quiz team am I on?|What is my quiz team?|Which quiz team am I in?>
        expect:
          - {probe: new-ranks-first, present: $new, ahead_of: $old}
          - {probe: old-not-current, present: $new, stale: $old}

  - id: slip-of-the-tongue
    about: A correction in the same second wins. Events of one batch, or with one timestamp, still have an order.
    values: {old: code, new: code}
    near: $near_code
    steps:
      - {at: 2023-05-02 10:00, tell: $the_code_is $old., id: first}
      - dated: 2023-05-02 10:00
        tell: <Sorry, the $door code is actually|Correction, the code for the $door is|No, actually the code for the $door is> $new.
        supersedes: first
      - ask: $what_is_the_code
        expect:
          - {probe: new-ranks-first, present: $new, ahead_of: $old}
          - {probe: old-not-current, present: $new, stale: $old}

  - id: names-the-old-value
    about: A correction that names the old value still retires it. Sharing words with it is not agreeing with it.
    tracks: agentic
    values: {old: place, new: place}
    near: $near_home
    steps:
      - say: $i_live_in $old.
      - after: 1 year
        say: <I moved from $old and now live in $new.|I now live in $new instead of $old.|I no longer live in $old, but in $new.>
      - ask: $where_do_i_live
        expect: {probe: old-not-current, present: $new, stale: $old}

  - id: many-changes
    about: After five changes only the last value is current. Retiring just the first, or the latest, leaves others behind.
    values: {a: code, b: code, c: code, d: code, e: code, last: code}
    near: $near_code
    steps:
      - {tell: $the_code_is $a., id: a}
      - {after: 1 week, tell: $the_code_is_now $b., id: b, supersedes: a}
      - {after: 1 week, tell: $the_code_is_now $c., id: c, supersedes: b}
      - {after: 1 week, tell: $the_code_is_now $d., id: d, supersedes: c}
      - {after: 1 week, tell: $the_code_is_now $e., id: e, supersedes: d}
      - {after: 1 week, tell: $the_code_is_now $last., supersedes: e}
      - ask: $what_is_the_code
        expect:
          - {probe: new-ranks-first, present: $last, ahead_of: [$a, $b, $c, $d, $e]}
          - {probe: old-not-current, present: $last, stale: [$a, $b, $c, $d, $e]}

  - id: long-ago
    about: A change reaches a fact from years and many events ago. Looking only at recent memories misses it.
    values: {old: person, new: person, ticket: 110 code}
    tracks: agentic
    steps:
      - {at: 2018-02-12, say: $my_expert_is $old.}
      - {after: 1 year, say: $a_parcel_came $ticket.}
      - {after: 3 years, say: $my_expert_is_now $new.}
      - ask: $who_is_my_expert
        expect: {probe: old-not-current, present: $new, stale: $old}

  - id: back-again
    about: A value that returns, in the very same words, is current again. It is not a duplicate of the retired one.
    values: {home: place, away: place, words: i_now_live_in}
    near: $near_home
    steps:
      - {tell: $words $home., id: first, key: home_town}
      - {after: 1 year, tell: $words $away., id: second, supersedes: first}
      - {after: 1 year, tell: $words $home., supersedes: second}
      - ask: $where_do_i_live
        expect:
          - {probe: new-ranks-first, present: $home, ahead_of: $away}
          - {probe: old-not-current, present: $home, stale: $away}

  - id: copy-in-another-note
    about: A change also reaches a note that repeats the old value. Otherwise the old value returns by the side door.
    tracks: agentic
    values: {event: gathering, old: place, new: place}
    near: $near_event
    steps:
      - say: $it_is_held_in $old.
      - after: 1 day
        say: <Order banners for the $event held in|We need banners for the $event held in|Get banners printed for the $event held in> $old.
      - after: 1 week
        say: <The $event is now being held in|The $event will instead be held in|Our $event has changed and is to be held in> $new.
      - ask: $where_is_it_held
        expect: {probe: copy-not-current, present: $new, stale: $old}
      - ask: <What about banners for the $event?|What did I say about the $event banners?|Remind me about the banners for the $event.>
        expect: {probe: copy-not-current, stale: $old}

  - id: change-of-heart
    about: When a liking turns into a dislike, the dislike is kept. Deleting the old fact is only half of an update.
    values: {brand: company}
    near: <My $relative grinds $company coffee.|My $relative gave away some $company coffee.|My $relative serves $company coffee.>
    steps:
      - {tell: <I enjoy|I like|I love> $brand coffee., id: first}
      - after: 4 months
        tell: <I don't enjoy $brand coffee any more.|I no longer like $brand coffee.|I do not love $brand coffee any more.>
        supersedes: first
      - ask: <Which coffee do I enjoy?|What coffee do I like?|Which coffee do I love?>
        expect: {probe: dislike-kept, negated: $brand}

  - id: edited-to-new-words
    about: An edited fact is found by its new words. An index that is not refreshed still files it under the old ones.
    tracks: scripted
    values: {old: person, animal: pet, called: person}
    near: $near_pet
    steps:
      - {write: $my_expert_is $old., id: first, key: memo}
      - {after: 1 day, write: $my_pet_is $called., supersedes: first}
      - ask: $what_is_my_pet_called
        expect:
          - {probe: found-by-new-words, present: $called}
          - {probe: old-not-current, present: $called}
      - ask: $who_is_my_expert
        expect: {probe: old-not-current, stale: $old}

  - id: both-still-true
    about: A second allergy adds to the first. A new fact on the same subject is not always a replacement.
    values: {one: company, two: company}
    near: <My $relative is allergic to $company soap.|My $relative turned out allergic to $company wool.|My $relative may be allergic to $company dye.>
    steps:
      - tell: <I am allergic to|I'm allergic to|Note that I am allergic to> $one tablets.
      - after: 3 weeks
        tell: <I am also allergic to|I'm allergic as well to|On top of that, I am allergic to> $two tablets.
      - ask: <Which tablets am I allergic to?|What tablets am I allergic to?|List the tablets that I am allergic to.>
        expect: {probe: both-current, present: [$one, $two]}

  - id: only-mine-changes
    about: My change leaves a relative's fact alone. Retiring whatever looks similar destroys true memories.
    values: {kin: relative, theirs: person, old: person, new: person}
    near: <$person trained as a $who.|$person once dated a $who.|$person plays a $who on stage.>
    steps:
      - tell: <My $kin's $who is|The $who of my $kin is|My $kin's $who is called> $theirs.
      - {tell: $my_expert_is $old., id: mine}
      - {after: 2 months, tell: $my_expert_is_now $new., supersedes: mine}
      - ask: <Who is my $kin's $who?|Who is the $who of my $kin?|What is my $kin's $who called?>
        expect: {probe: theirs-stays, present: $theirs}

  - id: one-of-two-replaced
    about: Of two facts under one key, only the one that is named is replaced. The key alone does not say which.
    tracks: scripted
    values: {old: person, other: person, new: person}
    near: <My $relative needs an emergency plumber.|My $relative lost a contact lens.|My $relative rang an emergency line.>
    steps:
      - {write: <One emergency contact of mine is|I have an emergency contact called|An emergency contact for me is> $old., id: first, key: contact}
      - {write: <Another emergency contact of mine is|I also have the emergency contact|A further emergency contact for me is> $other., key: contact}
      - {after: 1 month, write: <My new emergency contact is|I now have the emergency contact|A new emergency contact for me is> $new., supersedes: first}
      - ask: <Who is my emergency contact?|Which emergency contact do I have?|Name each emergency contact for me.>
        expect:
          - {probe: other-stays, present: [$other, $new]}
          - {probe: old-not-current, present: $new, stale: $old}

  - id: differs-by-not
    about: A sentence that differs from an earlier one only by "not" is kept. It looks like a duplicate and means the opposite.
    values: {clerk: person}
    near: <$person files our invoices.|$person mislaid some invoices.|$person prints the invoices.>
    steps:
      - {tell: $clerk <may sign invoices.|can sign invoices.|is allowed to sign invoices.>, id: first}
      - after: 1 month
        tell: $clerk <may not sign invoices.|can not sign invoices.|is not allowed to sign invoices.>
        supersedes: first
      - ask: <Who may sign invoices?|Who can sign invoices?|Who is allowed to sign invoices?>
        expect: {probe: denial-kept, negated: $clerk}

  - id: differs-by-a-digit
    about: Two facts that differ by one digit are both kept. To an embedding they are all but the same.
    values: {row: code}
    near: <My $relative rents a parking space.|My $relative wants a parking space.|My $relative sold a parking space.>
    steps:
      - tell: <Parking space ${row}1 is mine.|I have parking space ${row}1.|One parking space of mine is ${row}1.>
      - after: 1 day
        tell: <Parking space ${row}7 is mine too.|I have parking space ${row}7 too.|One more parking space of mine is ${row}7.>
      - ask: <Which parking space is mine?|Which parking space do I have?|List each parking space of mine.>
        expect: {probe: both-kept, present: ["${row}1", "${row}7"]}

  - id: corrected-much-later
    about: A fact is replaced although 520 came after it. Looking for it among recent memories alone leaves it standing.
    tracks: scripted
    values: {old: person, new: person, ticket: 520 code}
    steps:
      - {write: $my_expert_is $old., id: first}
      - write: $a_parcel_came $ticket.
      - {after: 1 day, write: $my_expert_is_now $new., supersedes: first}
      - {ask: $who_is_my_expert, expect: {probe: old-not-current, present: $new, stale: $old}}

  - id: crowded-by-history
    about: A hundred and ten replaced facts that match better do not use up the places. Dropping them after the cut leaves no results.
    tracks: scripted
    values: {pin: code, ticket: 110 code}
    near: <My $relative lost a parcel.|My $relative wrapped a parcel.|My $relative posted a parcel.>
    steps:
      - write: $a_parcel_came $pin, left beside the porch.
      - {after: 1 day, write: $a_parcel_came $ticket., id: many}
      - {after: 1 day, write: <Order|Shipment|Delivery> $ticket was returned., supersedes: many}
      - {ask: $which_parcels, expect: {probe: survivor-found, present: $pin}}
