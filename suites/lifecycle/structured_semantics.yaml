version: 1
axis: structured_semantics
tracks: [agentic, scripted]
padding: true
values: {who: expert, name: person, door: lockable, pin: code}
near: $near_expert
scenarios:
  - id: cites-its-source
    about: Each memory cites the statement that it came from, not a neighbour. A wrong citation cannot be checked.
    smoke: true
    steps:
      - tell: $the_code_is $pin.
      - tell: $opening
      - tell: $my_expert_is $name.
      - after: 1 day
        ask: $who_is_my_expert
        expect: {probe: cited, present: $name, cites: true}
      - ask: $what_is_the_code
        expect: {probe: cited, present: $pin, cites: true}

  - id: carries-its-time
    about: A memory carries the moment at which it was told, whatever the offset. An agent reasons from that time.
    steps:
      - {at: 2019-03-10 14:30, tell: $my_expert_is $name.}
      - {at: 2019-06-02 01:15 +09:00, tell: $the_code_is $pin.}
      - after: 1 year
        ask: $who_is_my_expert
        expect: {probe: in-utc, present: $name, dated: always}
      - ask: $what_is_the_code
        expect: {probe: with-an-offset, present: $pin, dated: always}

  - id: times-within-a-session
    about: Events of one long session keep their own times. One time for the whole batch loses their order.
    tracks: agentic
    steps:
      - {at: 2022-11-04 08:00, say: $the_code_is $pin.}
      - {dated: 2022-11-04 19:45, say: $my_expert_is $name.}
      - at: 2022-11-06
        ask: $who_is_my_expert
        expect: {probe: own-times, present: $name, dated: always}
      - ask: $what_is_the_code
        expect: {probe: own-times, present: $pin, dated: always}

  - id: source-after-update
    about: A new value has its own source and time. An edit must not drop them, or pass on those of the old value.
    values: {new: person}
    steps:
      - {tell: $my_expert_is $name., id: first}
      - {after: 3 months, tell: $my_expert_is_now $new., supersedes: first}
      - after: 1 week
        ask: $who_is_my_expert
        expect:
          - {probe: cited, present: $new, cites: true}
          - {probe: dated, present: $new, dated: always}

  - id: names-what-it-replaced
    about: A replacement names the fact that it superseded. Without the link, nobody can trace a change.
    tracks: scripted
    values: {second: code, third: code}
    near: $near_code
    steps:
      - {write: $the_code_is $pin., id: first}
      - {after: 1 month, write: $the_code_is_now $second., id: second, supersedes: first}
      - {after: 1 month, write: $the_code_is_now $third., supersedes: second}
      - ask: $what_is_the_code
        expect: {probe: linked, present: $third, replaces: $second, cites: true}

  - id: source-after-maintenance
    about: Maintenance leaves sources and times alone. A rewritten memory must not look new, or come from nowhere.
    steps:
      - tell: $my_expert_is $name.
      - {after: 2 months, consolidate: true}
      - ask: $who_is_my_expert
        expect:
          - {probe: cited, present: $name, cites: true, needs: consolidate}
          - {probe: dated, present: $name, dated: always, needs: consolidate}

  - id: source-after-restart
    about: Sources and times are saved with the text. If they live only in the process, a restart erases the trail.
    steps:
      - {at: 2021-08-19 23:40 -07:00, tell: $my_expert_is $name.}
      - {after: 2 days, restart: true}
      - ask: $who_is_my_expert
        expect:
          - {probe: cited, present: $name, cites: true}
          - {probe: dated, present: $name, dated: always}

  - id: source-in-export
    about: An export gives sources and times too. An audit or a migration reads the store this way.
    tracks: scripted
    steps:
      - write: $my_expert_is $name.
      - after: 3 days
        ask: $who_is_my_expert
        expect: {probe: cited-and-dated, present: $name, needs: export}
      - export:
        expect: {probe: cited-and-dated, present: $name, cites: true, dated: always}

  - id: cites-every-source
    about: What was told twice cites both statements, as one memory or as two. With one id kept, the other cannot be traced or erased.
    values: {words: my_expert_is}
    steps:
      - {tell: $words $name., key: contact}
      - {after: 1 day, tell: $words $name., key: contact}
      - {ask: $who_is_my_expert, expect: {probe: both-cited, present: $name, cites: true, complete: true}}
