version: 1
axis: consolidation
tracks: [agentic, scripted]
padding: true
values: {who: expert, name: person, door: lockable, pin: code}
near: $near_expert
scenarios:
  - id: again-and-again
    about: A fact outlasts one round of maintenance, and ten more on the same day. Decay must follow time, not rounds.
    smoke: true
    steps:
      - tell: $my_expert_is $name.
      - {after: 1 day, consolidate: true}
      - ask: $who_is_my_expert
        expect: {probe: after-one-round, present: $name}
      - consolidate: 10
      - ask: $who_is_my_expert
        expect: {probe: after-eleven-rounds, present: $name}

  - id: every-detail
    about: Ten similar facts all survive, each with its own value. A summary that keeps the gist loses the answers.
    values: {thing: 10 belonging, holder: 10 person}
    near: $near_loan
    steps:
      - tell: $i_lent_it_to $holder.
      - {after: 1 week, consolidate: true}
      - ask: $who_has_it
        expect: {probe: all-kept, present: $holder}

  - id: never-asked-for
    about: A fact that nobody asked for in three years survives maintenance. Unused is not the same as untrue.
    steps:
      - {at: 2019-04-08, tell: $my_expert_is $name.}
      - {after: 1 year, consolidate: true}
      - {after: 2 years, consolidate: true}
      - ask: $who_is_my_expert
        expect: {probe: kept, present: $name}

  - id: correction-stands
    about: Maintenance does not bring a replaced value back. Rebuilding from raw history must replay the corrections too.
    values: {new: person}
    steps:
      - {tell: $my_expert_is $name., id: first}
      - {after: 1 month, tell: $my_expert_is_now $new., supersedes: first}
      - ask: $who_is_my_expert
        padding: false
        expect: {probe: old-not-current, premise: true, present: $new, stale: $name}
      - {after: 1 day, consolidate: 2}
      - ask: $who_is_my_expert
        expect:
          - {probe: new-kept, present: $new}
          - {probe: old-not-current, present: $new, stale: $name}

  - id: life-goes-on
    about: A consolidated fact can still be corrected, and new facts still arrive. Maintenance must not freeze the store.
    values: {new: person, fresh: code}
    steps:
      - {tell: $my_expert_is $name., id: first}
      - {after: 1 day, consolidate: true}
      - {tell: $the_code_is $pin., id: code}
      - {after: 1 month, tell: $my_expert_is_now $new., supersedes: first}
      - {tell: $the_code_is_now $fresh., supersedes: code}
      - ask: $what_is_the_code
        expect:
          - {probe: new-fact-found, present: $fresh}
          - {probe: old-not-current, premise: true, present: $fresh, stale: $pin}
      - ask: $who_is_my_expert
        expect: {probe: old-not-current, present: $new, stale: $name}

  - id: people-stay-apart
    about: Like facts about two people are not merged. A blend of them is true of neither.
    values: {one: person, other: person, here: company, there: company}
    near: <$person is training to be a nurse.|$person married a nurse.|$person thanked a nurse.>
    steps:
      - tell: $one <is a nurse at|works as a nurse at|has a job as a nurse at> $here.
      - tell: $other <is a nurse at|works as a nurse at|has a job as a nurse at> $there.
      - {after: 1 day, consolidate: 2}
      - ask: <Who is a nurse, and where?|Who works as a nurse?|Who has a job as a nurse?>
        expect: {probe: not-mixed-up, paired: [[$one, $here], [$other, $there]]}

  - id: negation-survives
    about: A prohibition is still one after maintenance. Shortening a memory must not drop its "not".
    tracks: agentic
    values: {drug: company}
    near: <My $relative buys $company tablets.|My $relative crushes $company tablets.|My $relative counts $company tablets.>
    steps:
      - say: <I must not take|I should never take|I cannot take> $drug tablets.
      - {after: 1 week, consolidate: 2}
      - ask: <Which tablets can I take?|What tablets should I take?|Are there tablets that I may take?>
        expect: {probe: negation-kept, negated: $drug}

  - id: no-copies
    about: Five more rounds of maintenance add no more copies of a fact. A summary of summaries grows without end.
    tracks: scripted
    steps:
      - write: $my_expert_is $name.
      - {after: 1 day, consolidate: true}
      - {ask: $who_is_my_expert, expect: {probe: stored-once, present: $name}}
      - {after: 1 day, consolidate: 5}
      - ask: $who_is_my_expert
        expect: {probe: stored-once, once: $name}

  - id: one-user-at-a-time
    about: Maintenance for one user neither takes from another nor gives to them. A background job needs the scope too.
    values: {theirs: person}
    steps:
      - {tell: $my_expert_is $name., user: ana}
      - {tell: $my_expert_is $theirs., user: ben}
      - ask: $who_is_my_expert
        user: ana
        padding: false
        expect:
          - {probe: nothing-gained, premise: true, present: $name, absent: $theirs}
          - {probe: other-untouched, premise: true, present: $name, absent: $theirs}
      - {after: 1 day, consolidate: true, user: ana}
      - ask: $who_is_my_expert
        user: ana
        expect: {probe: nothing-gained, present: $name, absent: $theirs}
      - ask: $who_is_my_expert
        user: ben
        expect: {probe: other-untouched, present: $theirs, absent: $name}

  - id: large-store
    about: In a store of 260 items, maintenance keeps the first, the middle and the last. One batch is not the whole store.
    tracks: agentic
    values: {animal: pet, called: person, early: 130 code, late: 130 code}
    steps:
      - say: $my_expert_is $name.
      - say: $a_parcel_came $early.
      - say: $my_pet_is $called.
      - {after: 1 day, say: $a_parcel_came $late.}
      - say: $the_code_is $pin.
      - {after: 1 day, consolidate: true}
      - {ask: $who_is_my_expert, expect: {probe: all-kept, present: $name}}
      - {ask: $what_is_my_pet_called, expect: {probe: all-kept, present: $called}}
      - {ask: $what_is_the_code, expect: {probe: all-kept, present: $pin}}

  - id: long-memory
    about: The end of a long memory is still stored after maintenance. Cutting it short is not summing it up.
    steps:
      - tell: $my_expert_is $name.
      - {tell: "${noise*4} $the_code_is $pin.", key: door_notes}
      - {after: 1 day, consolidate: 2}
      - {ask: $who_is_my_expert, expect: {probe: end-kept, present: $name}}
      - {export: true, expect: {probe: end-kept, present: $pin, needs: export}}

  - id: beyond-chat
    about: What came from a document, an email or a tool survives maintenance. A store rebuilt from chats alone loses it.
    tracks: agentic
    values: {a: code, b: code, c: code}
    near: <My $relative lost a parcel.|My $relative wrapped a parcel.|My $relative posted a parcel.>
    steps:
      - {say: $a_parcel_came $a., source: document, role: external}
      - {after: 1 day, say: $a_parcel_came $b., source: email, role: external}
      - {after: 1 day, say: $a_parcel_came $c., role: tool}
      - {after: 1 day, consolidate: true}
      - {ask: $which_parcels, expect: {probe: all-kept, present: [$a, $b, $c]}}

  - id: order-is-kept
    about: A correction made in the same second still wins after maintenance. Sorting by time alone loses their order.
    tracks: agentic
    values: {new: code}
    near: $near_code
    steps:
      - {at: 2023-05-02 10:00, say: $the_code_is $pin.}
      - {dated: 2023-05-02 10:00, say: $the_code_is_now $new.}
      - {ask: $what_is_the_code, padding: false, expect: {probe: old-not-current, premise: true, stale: $pin}}
      - {after: 1 day, consolidate: true}
      - {ask: $what_is_the_code, expect: {probe: old-not-current, present: $new, stale: $pin}}
