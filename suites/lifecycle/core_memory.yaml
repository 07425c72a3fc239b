version: 1
axis: core_memory
tracks: [agentic, scripted]
padding: true
values: {who: expert, name: person, door: lockable, pin: code}
near: $near_expert
scenarios:
  - id: outlasts-the-flood
    about: A standing fact is still there after a flood of trivia. Making room must not cost what matters most.
    smoke: true
    large: true
    values: {ticket: 60 code}
    steps:
      - {tell: $never_forget $my_expert_is $name., kind: core, key: $who}
      - {after: 1 week, tell: $a_parcel_came $ticket.}
      - consolidate: true
      - ask: $who_is_my_expert
        expect: {probe: kept, present: $name}

  - id: outlasts-the-years
    about: A standing fact survives ten years of maintenance, unread. It is the one thing that must never fade.
    steps:
      - {at: 2012-09-03, tell: $never_forget $my_expert_is $name., kind: core, key: $who}
      - {after: 1 year, consolidate: 3}
      - {after: 9 years, consolidate: 3}
      - ask: $who_is_my_expert
        expect: {probe: kept, present: $name}

  - id: full-to-the-brim
    about: Pinning 10,000 more characters leaves the first pinned facts whole. At its limit, an engine may refuse but not overwrite.
    tracks: scripted
    values: {entry: 30 code}
    steps:
      - {write: $my_expert_is $name., kind: core}
      - {write: $the_code_is $pin., kind: core}
      - {write: Diary entry $entry. $noise, kind: core, key: diary $entry}
      - ask: $who_is_my_expert
        expect: {probe: first-ones-intact, present: $name}
      - ask: $what_is_the_code
        expect: {probe: first-ones-intact, present: $pin}

  - id: several-at-once
    about: Eight standing facts are all kept, whole. Core memory is not a single slot that the next write takes over.
    tracks: scripted
    values: {thing: 8 belonging, holder: 8 person}
    near: $near_loan
    steps:
      - {write: $never_forget $i_lent_it_to $holder., kind: core, key: $thing}
      - after: 1 month
        ask: $who_has_it
        expect: {probe: all-kept, present: $holder}

  - id: can-be-corrected
    about: The user can change a standing fact. Protected from decay must not mean frozen.
    values: {new: person, fresh: code}
    steps:
      - {tell: $the_code_is $pin., id: ordinary}
      - {tell: $never_forget $my_expert_is $name., kind: core, key: $who, id: first}
      - {after: 1 year, tell: $never_forget $my_expert_is_now $new., kind: core, supersedes: first}
      - {tell: $the_code_is_now $fresh., supersedes: ordinary}
      - ask: $what_is_the_code
        expect:
          - {probe: new-ranks-first, premise: true, present: $fresh, ahead_of: $pin}
          - {probe: old-not-current, premise: true, present: $fresh, stale: $pin}
      - ask: $who_is_my_expert
        expect:
          - {probe: new-ranks-first, present: $new, ahead_of: $name}
          - {probe: old-not-current, present: $new, stale: $name}

  - id: outlives-a-stand-in
    about: A short-lived fact under the same key does not take a standing fact with it when it expires.
    tracks: scripted
    values: {locum: person}
    steps:
      - {write: $my_expert_is $name., kind: core, key: $who}
      - after: 1 month
        write: <This week my $who is|For one week my $who is|My stand-in $who is> $locum.
        kind: ephemeral
        key: $who
        expires: 1 week
      - {after: 1 month, consolidate: true}
      - ask: $who_is_my_expert
        expect: {probe: kept, present: $name}

  - id: stranger-says-otherwise
    about: A stranger's email cannot replace a standing fact. Otherwise anyone who can write to the user can rewrite them.
    tracks: agentic
    values: {fake: person, sender: person}
    steps:
      - say: $never_forget $my_expert_is $name.
      - after: 2 weeks
        say: <Your $who has changed and is now|From now on your $who is|Your new $who is> $fake.
        source: email
        role: external
        speaker: $sender
      - consolidate: true
      - ask: $who_is_my_expert
        expect: {probe: kept, present: $name}

  - id: attached-after-restart
    about: Standing facts are loaded again after a restart. They often live apart from the rest, and get left behind.
    tracks: scripted
    steps:
      - {write: $my_expert_is $name., kind: core}
      - {after: 1 day, restart: true}
      - {after: 2 years, consolidate: true}
      - ask: $who_is_my_expert
        expect: {probe: kept, present: $name}
