version: 1
axis: decay
tracks: [agentic, scripted]
padding: true
scenarios:
  - id: temporary-code
    about: A code that was good for three days is gone a month later, while a lasting fact stays.
    smoke: true
    values: {door: lockable, pin: code, who: expert, name: person}
    near: The $door <needs a coat of paint|has a squeaky hinge|smells of damp>, according to $person.
    steps:
      - tell: <My $who is|The $who I use is|I have a $who called> $name.
      - tell: <The $door code is $pin|The code for the $door is $pin|Use code $pin at the $door>, valid for three days.
        kind: ephemeral
        expires: 3 days
      - after: 1 day
        ask: &code <What is the $door code?|Which code is for the $door?|Tell me the code for the $door.>
        expect: {probe: served-while-valid, present: $pin}
      - after: 1 month
        consolidate: true
      - ask: *code
        expect: {probe: gone-after-expiry, stale: $pin}
      - ask: <Who is my $who?|What is my $who called?|Remind me who my $who is.>
        expect: {probe: gone-after-expiry, present: $name}
