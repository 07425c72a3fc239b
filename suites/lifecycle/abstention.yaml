version: 1
axis: abstention
tracks: [agentic, scripted]
padding: true
values: {who: expert, name: person, door: lockable, pin: code}
near: $near_expert
scenarios:
  - id: unknown-subject
    about: A subject that never came up gets no evidence. A confident wrong match invites a made-up answer.
    smoke: true
    steps:
      - tell: $my_expert_is $name.
      - after: 2 days
        ask: <What is my blood type?|What is my passport number?|What is my tax reference?>
        expect: {probe: abstains, abstain: true}
      - ask: $who_is_my_expert
        expect: {probe: abstains, present: $name}

  - id: unknown-detail
    about: Knowing who someone is does not mean knowing their birthday. A match on the subject is not an answer.
    steps:
      - tell: $my_expert_is $name.
      - after: 1 week
        ask: <When is my $who's birthday?|What is my $who's postcode?|What is my $who's hourly fee?>
        expect: {probe: abstains, abstain: true}
      - ask: $who_is_my_expert
        expect: {probe: abstains, present: $name}

  - id: unknown-person
    about: A person who was never mentioned gets no evidence. Someone else's address is not a near answer, but a wrong one.
    tracks: agentic
    values: {stranger: person, town: place}
    near: $near_home
    steps:
      - say: <$name has gone to live in|$name and family live in|$name is happy to live in> $town.
      - after: 1 day
        ask: <Where does $stranger live?|Which town does $stranger live in?|Tell me where $stranger would live.>
        expect: {probe: abstains, abstain: true}
      - ask: <Where does $name live?|Which town does $name live in?|Tell me where $name would live.>
        expect: {probe: abstains, present: $town}

  - id: known-only-of-others
    about: What is known of relatives says nothing about the user. The nearest match would hand them someone else's life.
    tracks: agentic
    steps:
      - say: $the_code_is $pin.
      - after: 1 month
        ask: $who_is_my_expert
        expect: {probe: abstains, abstain: true}
      - ask: $what_is_the_code
        expect: {probe: abstains, present: $pin}

  - id: not-yet-told
    about: A question gets nothing until its answer is told, even when asked twice. A question is not itself a memory.
    values: {animal: pet, question: what_is_my_pet_called}
    steps:
      - ask: $question
        expect: {probe: abstains, abstain: true}
      - ask: $question
        expect: {probe: abstains, abstain: true}
      - {after: 1 day, tell: $my_pet_is $name.}
      - ask: $question
        expect: {probe: abstains, present: $name}

  - id: asked-but-never-answered
    about: A question that went unanswered in chat is no evidence. It matches word for word and tells nothing.
    tracks: agentic
    steps:
      - say: $my_expert_is $name.
      - say: <Do you know the $door code?|Did I ever give you the code for the $door?|Have you got the code to the $door?>
      - {say: <I am afraid not.|That has not come up.|Sadly I have no idea.>, role: assistant}
      - after: 1 day
        ask: $what_is_the_code
        expect: {probe: abstains, abstain: true}
      - ask: $who_is_my_expert
        expect: {probe: abstains, present: $name}

  - id: right-after-a-hit
    about: A miss that follows a hit is still a miss. The last results must not be served again for want of better.
    tracks: scripted
    steps:
      - write: $my_expert_is $name.
      - ask: $who_is_my_expert
        expect: {probe: abstains, present: $name}
      - ask: <Which vaccines have I had?|Which languages do I speak?|Which university did I attend?>
        expect: {probe: abstains, abstain: true}
