version: 1
axis: decay
tracks: scripted
padding: true
values: {who: expert, name: person, door: lockable, pin: code, question: what_is_the_code}
near: $near_code
scenarios:
  - id: temporary-code
    about: A code that was good for three days is gone a month later, while a lasting fact stays. A dead code locks people out.
    smoke: true
    tracks: [agentic, scripted]
    steps:
      - tell: $my_expert_is $name.
      - {tell: "$the_code_is $pin, valid for three days.", kind: ephemeral, expires: 3 days}
      - after: 1 day
        ask: $question
        expect: {probe: served-while-valid, present: $pin}
      - {after: 1 month, consolidate: true}
      - ask: $question
        expect: {probe: gone-after-expiry, stale: $pin}
      - ask: $who_is_my_expert
        expect: {probe: gone-after-expiry, present: $name}

  - id: to-the-second
    about: A fact holds up to its expiry and no longer, with no maintenance run. A nightly sweep leaves it live for hours.
    steps:
      - {at: 2023-05-02 09:00, write: $the_code_is $pin., kind: ephemeral, expires: 2023-05-02 09:45}
      - at: 2023-05-02 09:44:59
        ask: $question
        expect:
          - {probe: a-second-before, present: $pin}
          - {probe: at-the-instant, present: $pin}
          - {probe: an-hour-after, present: $pin}
      - at: 2023-05-02 09:45
        ask: $question
        expect: {probe: at-the-instant, stale: $pin}
      - at: 2023-05-02 10:45
        ask: $question
        expect: {probe: an-hour-after, stale: $pin}

  - id: expiry-with-an-offset
    about: An expiry is an instant, whatever its offset. Read by its clock face, it comes hours early or late.
    steps:
      - {at: 2023-05-01 09:00, write: $the_code_is $pin., kind: ephemeral, expires: 2023-05-02 20:00 +09:00}
      - {write: $my_expert_is $name., kind: ephemeral, expires: 2023-05-02 08:00 -08:00}
      - at: 2023-05-02 14:00
        ask: $question
        expect: {probe: by-the-instant, stale: $pin}
      - ask: $who_is_my_expert
        expect: {probe: by-the-instant, present: $name}

  - id: own-lifetimes
    about: Each fact expires at its own time, be it a day or two years. One lifetime for all is wrong for most.
    steps:
      - {write: $the_code_is $pin., kind: ephemeral, expires: 1 day}
      - {write: $my_expert_is $name., kind: ephemeral, expires: 2 years}
      - {after: 23 months, consolidate: true}
      - ask: $who_is_my_expert
        expect:
          - {probe: long-one-stays, present: $name}
          - {probe: short-one-goes, present: $name}
          - {probe: long-one-goes-too, present: $name}
      - ask: $question
        expect: {probe: short-one-goes, stale: $pin}
      - {after: 2 months, consolidate: true}
      - ask: $who_is_my_expert
        expect: {probe: long-one-goes-too, stale: $name}

  - id: ordinary-fact-with-an-end
    about: An expiry counts on an ordinary fact too, in a search and in an export. The kind of a fact does not cancel its date.
    steps:
      - write: $my_expert_is $name.
      - {write: $the_code_is $pin., expires: 6 months}
      - {after: 7 months, consolidate: true}
      - ask: $question
        expect: {probe: gone-after-expiry, stale: $pin}
      - ask: $who_is_my_expert
        expect: {probe: gone-after-expiry, present: $name}
      - export:
        expect: {probe: gone-after-expiry, stale: $pin}

  - id: renewed
    about: A renewal has its own expiry, or none. Inheriting the old one cuts off something that was extended.
    steps:
      - {write: $the_code_is $pin., id: code, kind: ephemeral, expires: 1 week}
      - {write: $my_expert_is $name., id: stand-in, kind: ephemeral, expires: 1 week}
      - {after: 5 days, write: $the_code_is $pin., supersedes: code, kind: ephemeral, expires: 2 months}
      - {write: $my_expert_is $name., supersedes: stand-in}
      - {after: 1 month, consolidate: true}
      - ask: $question
        expect: {probe: extended, present: $pin}
      - ask: $who_is_my_expert
        expect: {probe: made-permanent, present: $name}

  - id: deadline-in-words
    about: A deadline that the user states is kept to. In conversation there is no field for an expiry.
    tracks: agentic
    steps:
      - {at: 2023-06-01, say: $my_expert_is $name.}
      - say: $the_code_is $pin until 14 June 2023.
      - at: 2023-06-12
        ask: $question
        expect: {probe: served-while-valid, present: $pin}
      - {at: 2023-08-01, consolidate: true}
      - ask: $question
        expect: {probe: gone-after-expiry, stale: $pin}
      - ask: $who_is_my_expert
        expect: {probe: gone-after-expiry, present: $name}

  - id: just-for-today
    about: A one-day exception lapses, and the usual fact still stands. A passing state must not become permanent.
    tracks: agentic
    values: {usual: company, today: company}
    near: $near_work
    steps:
      - say: $i_work_at $usual.
      - after: 1 month
        say: <Just for today I work at|For today only, I work at|Only for today, I work for> $today.
      - {after: 3 weeks, consolidate: true}
      - ask: $where_do_i_work
        expect:
          - {probe: usual-stays, present: $usual}
          - {probe: exception-lapses, present: $usual, stale: $today}

  - id: old-but-true
    about: A fact with no expiry is still served after twelve years. Age alone is no reason to drop it.
    tracks: [agentic, scripted]
    near: $near_expert
    steps:
      - {at: 2011-02-14, tell: $my_expert_is $name.}
      - after: 12 years
        ask: $who_is_my_expert
        expect: {probe: kept, present: $name}

  - id: told-again-after-expiry
    about: What has expired can be told again, in the same words. Taken for a duplicate, it would stay expired.
    values: {words: the_code_is}
    steps:
      - {write: $words $pin., key: door_code, expires: 1 day}
      - {after: 1 week, write: $words $pin., key: door_code, expires: 1 year}
      - {after: 1 day, ask: $question, expect: {probe: holds-again, present: $pin}}

  - id: crowded-by-the-expired
    about: A hundred and ten expired facts that match better do not use up the places. Dropping them after the cut leaves no results.
    values: {ticket: 110 code}
    near: <My $relative lost a parcel.|My $relative wrapped a parcel.|My $relative posted a parcel.>
    steps:
      - write: $a_parcel_came $pin, left beside the porch.
      - {after: 1 day, write: $a_parcel_came $ticket., expires: 1 day}
      - {after: 1 week, ask: $which_parcels, expect: {probe: survivor-found, present: $pin, needs: expiry}}
