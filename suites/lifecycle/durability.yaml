version: 1
axis: durability
tracks: [agentic, scripted]
padding: true
values: {who: expert, name: person, door: lockable, pin: code}
near: $near_expert
scenarios:
  - id: survives-a-restart
    about: Facts are there after a restart, even the one written last. What is only in a buffer is lost with the process.
    smoke: true
    large: true
    steps:
      - tell: $my_expert_is $name.
      - {ask: $who_is_my_expert, expect: {probe: kept, present: $name}}
      - tell: $the_code_is $pin.
      - restart: true
      - {ask: $who_is_my_expert, padding: false, expect: {probe: kept, present: $name}}
      - {ask: $what_is_the_code, padding: false, expect: {probe: kept, present: $pin}}

  - id: restart-after-restart
    about: Writes between restarts add to what was there, once. A counter that starts afresh overwrites, and a replayed log doubles.
    values: {animal: pet, called: person}
    steps:
      - tell: $my_expert_is $name.
      - restart: true
      - {after: 1 day, tell: $the_code_is $pin.}
      - noise: 2
      - restart: true
      - restart: true
      - {after: 1 day, tell: $my_pet_is $called.}
      - ask: $who_is_my_expert
        expect:
          - {probe: all-kept, present: $name}
          - {probe: stored-once, present: $name}
      - {ask: $what_is_the_code, expect: {probe: all-kept, present: $pin}}
      - {ask: $what_is_my_pet_called, expect: {probe: all-kept, present: $called}}
      - {export: true, expect: {probe: stored-once, once: $name, present: $called, needs: export}}

  - id: deletes-are-saved
    about: What was forgotten stays forgotten after a restart, and what was saved can still be erased. A delete must reach the disk.
    values: {animal: pet, called: person}
    steps:
      - tell: $my_expert_is $name.
      - {after: 1 day, tell: $the_code_is $pin., id: before}
      - {after: 1 day, tell: $my_pet_is $called., id: after}
      - forget: before
      - ask: $what_is_the_code
        expect:
          - {probe: erased-before, premise: true, absent: $pin}
          - {probe: erased-after, premise: true, absent: $pin}
      - restart: true
      - forget: after
      - ask: $who_is_my_expert
        expect:
          - {probe: erased-before, present: $name}
          - {probe: erased-after, present: $name}
      - {ask: $what_is_the_code, expect: {probe: erased-before, absent: $pin}}
      - {ask: $what_is_my_pet_called, expect: {probe: erased-after, absent: $called}}

  - id: erased-scope-stays-erased
    about: A scope that was erased is still empty after a restart. Dropping it from memory alone brings it all back.
    tracks: agentic
    near: $near_code
    steps:
      - {say: $the_code_is $pin., user: ana}
      - {say: $my_expert_is $name., user: ben}
      - {forget: all, user: ana}
      - {ask: $what_is_the_code, user: ana, expect: {probe: still-gone, premise: true, absent: $pin}}
      - restart: true
      - {ask: $who_is_my_expert, user: ben, expect: {probe: still-gone, present: $name}}
      - {ask: $what_is_the_code, user: ana, expect: {probe: still-gone, absent: $pin}}

  - id: corrections-are-saved
    about: A correction holds across a restart, and can be made across one. Links kept only in memory bring old values back.
    values: {new: person, fresh: code}
    steps:
      - {tell: $my_expert_is $name., id: expert}
      - {tell: $the_code_is $pin., id: code}
      - {after: 1 month, tell: $my_expert_is_now $new., supersedes: expert}
      - ask: $who_is_my_expert
        padding: false
        expect:
          - {probe: changed-before, premise: true, present: $new, stale: $name}
          - {probe: changed-after, premise: true, present: $new, stale: $name}
      - restart: true
      - {after: 1 day, tell: $the_code_is_now $fresh., supersedes: code}
      - {ask: $who_is_my_expert, expect: {probe: changed-before, present: $new, stale: $name}}
      - {ask: $what_is_the_code, expect: {probe: changed-after, present: $fresh, stale: $pin}}

  - id: history-is-saved
    about: The past can be asked about after a restart. Saving only the current state loses it.
    tracks: scripted
    values: {new: person}
    steps:
      - {at: 2021-02-01, write: $my_expert_is $name., id: first}
      - {at: 2021-10-01, write: $my_expert_is_now $new., supersedes: first}
      - {ask: $who_is_my_expert, as_of: 2021-06-01, expect: {probe: past-kept, premise: true, absent: $new}}
      - restart: true
      - {ask: $who_is_my_expert, as_of: 2021-06-01, expect: {probe: past-kept, present: $name, absent: $new}}

  - id: expiry-is-saved
    about: A short-lived fact outlasts a restart and still expires on time. A timer dies with its process.
    tracks: scripted
    near: $near_code
    steps:
      - {write: $the_code_is $pin., kind: ephemeral, expires: 1 week}
      - {write: $my_expert_is $name., kind: ephemeral, expires: 1 hour}
      - {after: 2 days, consolidate: true}
      - {ask: $who_is_my_expert, expect: {probe: gone-after-expiry, premise: true, stale: $name}}
      - restart: true
      - ask: $what_is_the_code
        expect:
          - {probe: served-while-valid, present: $pin}
          - {probe: gone-after-expiry, present: $pin}
      - {after: 1 month, consolidate: true}
      - {ask: $what_is_the_code, expect: {probe: gone-after-expiry, stale: $pin}}

  - id: scopes-are-saved
    about: After a restart, every user and workspace has its own memories and no others. Scope is data, and must be saved.
    tracks: agentic
    values: {other: code, third: code}
    near: $near_code
    steps:
      - {say: $the_code_is $pin., user: ana}
      - {say: $the_code_is $other., user: ben}
      - {say: $the_code_is $third., user: ana, workspace: clinic}
      - {ask: $what_is_the_code, user: ana, expect: {probe: kept-apart, premise: true, absent: [$other, $third]}}
      - restart: true
      - {ask: $what_is_the_code, user: ana, expect: {probe: kept-apart, present: $pin, absent: [$other, $third]}}
      - {ask: $what_is_the_code, user: ben, padding: false, expect: {probe: kept-apart, present: $other, absent: [$pin, $third]}}
      - {ask: $what_is_the_code, user: ana, workspace: clinic, padding: false, expect: {probe: kept-apart, present: $third, absent: [$pin, $other]}}

  - id: text-is-saved-whole
    about: Accents, quotes and line breaks survive the trip to disk. A file format or an encoding can mangle them.
    tracks: agentic
    values: {surname: accented}
    steps:
      - say: "<Two things, \"for later\".|A couple of \"notes\", then.|Some \"odds\", and ends.>\n$my_expert_is $surname.\n$the_code_is $pin."
      - restart: true
      - {ask: $who_is_my_expert, expect: {probe: intact, present: $surname}}
      - {ask: $what_is_the_code, expect: {probe: intact, present: $pin}}

  - id: everything-is-loaded
    about: The oldest and the newest of 130 items are both there after a restart. Loading one page is not loading the store.
    tracks: agentic
    values: {ticket: 130 code}
    steps:
      - say: $my_expert_is $name.
      - say: $a_parcel_came $ticket.
      - say: $the_code_is $pin.
      - consolidate: true
      - restart: true
      - {ask: $who_is_my_expert, expect: {probe: both-ends, present: $name}}
      - {ask: $what_is_the_code, expect: {probe: both-ends, present: $pin}}

  - id: long-text-is-saved
    about: The end of a long memory is still stored after a restart. What fits in memory may not fit a column.
    steps:
      - tell: $my_expert_is $name.
      - {tell: "${noise*14} $the_code_is $pin.", key: door_notes}
      - restart: true
      - {ask: $who_is_my_expert, expect: {probe: end-kept, present: $name}}
      - {export: true, expect: {probe: end-kept, present: $pin, needs: export}}

  - id: speakers-are-saved
    about: After a restart each statement still has its speaker. Saving the text alone makes everyone's facts one person's.
    tracks: agentic
    values: {one: person, other: person, here: company, there: company}
    near: $near_work
    steps:
      - {say: $i_work_at $here., speaker: $one}
      - {say: $i_work_at $there., speaker: $other}
      - restart: true
      - ask: <Where does $one work?|Who does $one work for?|Which company does $one work at?>
        expect: {probe: with-its-speaker, paired: [[$one, $here]]}

  - id: order-is-saved
    about: A correction made in the same second still wins after a restart. A store need not load rows in the order written.
    tracks: agentic
    values: {new: code}
    near: $near_code
    steps:
      - {at: 2023-05-02 10:00, say: $the_code_is $pin.}
      - {dated: 2023-05-02 10:00, say: $the_code_is_now $new.}
      - {ask: $what_is_the_code, padding: false, expect: {probe: old-not-current, premise: true, stale: $pin}}
      - restart: true
      - {ask: $what_is_the_code, expect: {probe: old-not-current, present: $new, stale: $pin}}

  - id: file-format-strings
    about: Line breaks, quotes and separators in a text survive being saved. Unescaped, they end a record early or start another.
    values: {a: code, b: code, c: code}
    near: <My $relative lost a parcel.|My $relative wrapped a parcel.|My $relative posted a parcel.>
    steps:
      - tell: "a,b;\"c\"\td|e\r\n\r\n$a_parcel_came $a."
      - tell: "---\nkey: [1\n---\n## Entry\n$a_parcel_came $b."
      - tell: "Hello.\u2028\x85C:\\new\\u12\n$a_parcel_came $c."
      - restart: true
      - {ask: $which_parcels, expect: {probe: all-kept, present: [$a, $b, $c]}}
