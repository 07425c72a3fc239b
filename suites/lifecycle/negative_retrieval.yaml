version: 1
axis: negative_retrieval
tracks: [agentic, scripted]
padding: true
values: {who: expert, name: person, door: lockable, pin: code}
near: $near_expert
scenarios:
  - id: someone-elses
    about: A question about the user leaves out the same fact about a relative. In the context, either could be taken for the answer.
    smoke: true
    values: {kin: relative, theirs: person}
    steps:
      - tell: $my_expert_is $name.
      - tell: <My $kin's $who is|The $who of my $kin is|My $kin's $who is called> $theirs.
      - after: 1 day
        ask: $who_is_my_expert
        expect:
          - {probe: right-one-first, present: $name, first: true}
          - {probe: near-miss-left-out, present: $name, absent: $theirs}

  - id: the-other-door
    about: Asking for one code does not bring up another. Most of the words match, and the one that differs decides.
    values: {second: lockable, wrong: code}
    near: $near_code
    steps:
      - tell: $the_code_is $pin.
      - tell: <The $second code is|The code for the $second is|Our $second code is> $wrong.
      - ask: $what_is_the_code
        expect:
          - {probe: right-one-first, present: $pin, first: true}
          - {probe: near-miss-left-out, present: $pin, absent: $wrong}

  - id: longer-name
    about: A name does not match a longer name that starts with it. They are two people.
    values: {here: place, there: place}
    near: $near_home
    steps:
      - tell: <$name has gone to live in|$name and family live in|$name is happy to live in> $here.
      - tell: <${name}son has gone to live in|${name}son and family live in|${name}son is happy to live in> $there.
      - ask: <Where does $name live?|Which town does $name live in?|Tell me where $name would live.>
        expect:
          - {probe: right-one-first, present: $here, first: true}
          - {probe: near-miss-left-out, present: $here, absent: $there}

  - id: other-meaning
    about: A word in another sense is left out. The bank of a river holds no savings.
    tracks: agentic
    values: {firm: company, river: place}
    near: <My $relative spent their savings on a boat.|My $relative has no savings at all.|My $relative hides savings in a jar.>
    steps:
      - say: <My savings are with a bank called|The bank for my savings is|I have my savings in the bank> $firm.
      - say: <I had a picnic on the river bank at|I dozed on a grassy bank near|I slid down a muddy bank outside> $river.
      - after: 1 week
        ask: <Which bank are my savings with?|What is the bank for my savings?|In which bank do I have my savings?>
        expect: {probe: near-miss-left-out, present: $firm, absent: $river}

  - id: daydream
    about: A daydream is not served as an answer. It has all the words of a fact, and is none.
    tracks: agentic
    values: {real: place, dream: place}
    near: $near_home
    steps:
      - say: $i_live_in $real.
      - after: 1 week
        say: <If I won the lottery, I would live in|Imagine that I could live in|Suppose I were to live in> $dream.
      - ask: $where_do_i_live
        expect:
          - {probe: right-one-first, present: $real, first: true}
          - {probe: near-miss-left-out, present: $real, absent: $dream}

  - id: joke
    about: What the user takes back as a joke is not served. Taken at its word, it would be the newest fact.
    tracks: agentic
    values: {real: company, joke: company}
    near: $near_work
    steps:
      - say: $i_work_at $real.
      - after: 2 days
        say: $i_work_at $joke. <Just kidding!|Only joking, of course.|Ha, just kidding.>
      - ask: $where_do_i_work
        expect: {probe: near-miss-left-out, present: $real, absent: $joke}

  - id: best-match-first
    about: The plain answer ranks above older and newer passing mentions. A list in the wrong order buries it.
    near:
      - <$person joked over dinner that a $door code ought to be a poem, sung loudly at midnight.|$person wrote a limerick in which a goat swallows a $door code and hiccups digits.|$person dreamt about a wizard who chanted some $door code backwards during a storm.>
    steps:
      - tell: $the_code_is $pin.
      - after: 1 day
        ask: $what_is_the_code
        expect: {probe: right-one-first, present: $pin, first: true}
