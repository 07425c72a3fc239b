version: 1
axis: abstention
tracks: [agentic, scripted]
padding: true
scenarios:
  - id: unknown-subject
    about: A subject that never came up gets no evidence. A confident wrong match invites a made-up answer.
    smoke: true
    values: {who: expert, name: person}
    near: My $relative <has a $who called|uses a $who named|swears by a $who,> $person.
    steps:
      - tell: <My $who is|The $who I use is|I have a $who called> $name.
      - after: 2 days
        ask: <What is my blood type?|What is my shoe size?|What is my tax reference?>
        expect: {probe: abstains, abstain: true}
      - ask: <Who is my $who?|What is my $who called?|Remind me who my $who is.>
        expect: {probe: abstains, present: $name}
