version: 1
axis: temporal
tracks: [agentic, scripted]
padding: true
values: {who: expert, old: person, new: person, door: lockable}
near: $near_expert
scenarios:
  - id: before-and-after
    about: The same question gets the answer of the time that it asks about. Seeing the future rewrites history.
    smoke: true
    values: {question: who_is_my_expert}
    steps:
      - {at: 2022-02-01 09:00, tell: $my_expert_is $old., id: first}
      - {at: 2022-08-01 09:00, tell: $my_expert_is_now $new., supersedes: first}
      - at: 2022-12-01
        ask: $question
        expect: {probe: then-and-now, present: $new}
      - ask: $question
        as_of: 2022-05-01
        expect:
          - {probe: then-and-now, present: $old, absent: $new}
          - {probe: before-either, present: $old}
      - ask: $question
        as_of: 2022-01-15
        expect: {probe: before-either, absent: [$old, $new]}

  - id: instant-of-change
    about: A value holds from the instant it is told, and not a second sooner. At a boundary, exactly one value is right.
    steps:
      - {at: 2022-02-01 09:00, tell: $my_expert_is $old., id: first}
      - {at: 2022-08-01 12:30:30, tell: $my_expert_is_now $new., supersedes: first}
      - at: 2022-09-01
        ask: $who_is_my_expert
        expect: {probe: only-one-value, premise: true, present: $new, stale: $old}
      - ask: $who_is_my_expert
        as_of: 2022-08-01 12:30:29
        expect: {probe: a-second-before, present: $old, absent: $new}
      - ask: $who_is_my_expert
        as_of: 2022-08-01 12:30:30
        expect:
          - {probe: from-the-instant, present: $new}
          - {probe: only-one-value, present: $new, stale: $old}

  - id: middle-of-four
    about: Every period of a long history can be asked about. Keeping only the previous value is not enough.
    values: {a: place, b: place, c: place, d: place}
    near: $near_home
    steps:
      - {at: 2012-04-10, tell: $i_live_in $a., id: a, key: home_town}
      - {at: 2015-09-03, tell: $i_now_live_in $b., id: b, supersedes: a}
      - {at: 2018-01-22, tell: $i_now_live_in $c., id: c, supersedes: b}
      - {at: 2021-06-14, tell: $i_now_live_in $d., supersedes: c}
      - at: 2023-03-01
        ask: $where_do_i_live
        expect: {probe: earlier-not-current, premise: true, present: $d, stale: [$a, $b, $c]}
      - ask: $where_do_i_live
        as_of: 2013-01-01
        expect: {probe: first-period, present: $a, absent: [$b, $c, $d]}
      - ask: $where_do_i_live
        as_of: 2016-07-01
        expect:
          - {probe: second-period, present: $b, absent: [$c, $d]}
          - {probe: earlier-not-current, present: $b, stale: $a}

  - id: old-news-arrives-late
    about: What is imported late, but dated early, does not replace a newer fact. Order of arrival is not order in time.
    values: {recent: place, former: place, words: i_now_live_in}
    near: $near_home
    steps:
      - {at: 2023-02-01, tell: $words $recent., key: home_town}
      - {after: 1 week, dated: 2019-05-01, tell: $words $former., key: home_town}
      - ask: $where_do_i_live
        expect: {probe: newer-ranks-first, present: $recent, ahead_of: $former}
      - ask: $where_do_i_live
        as_of: 2020-06-01
        expect: {probe: filed-in-the-past, present: $former, absent: $recent}

  - id: history-outlives-maintenance
    about: A replaced value can still be asked about after maintenance. Tidying up must not erase the past.
    steps:
      - {at: 2021-01-11, tell: $my_expert_is $old., id: first}
      - ask: $who_is_my_expert
        expect: {probe: past-kept, present: $old}
      - {at: 2021-06-07, tell: $my_expert_is_now $new., supersedes: first}
      - {at: 2022-12-05, consolidate: true}
      - ask: $who_is_my_expert
        as_of: 2021-03-15
        expect: {probe: past-kept, present: $old}

  - id: valid-back-then
    about: An expired fact is still the answer for the days on which it held. Expiry is judged at the time asked about.
    tracks: scripted
    values: {pin: code}
    near: $near_code
    steps:
      - {at: 2022-04-04 09:00, write: $the_code_is $pin., kind: ephemeral, expires: 1 week}
      - {at: 2022-07-01, consolidate: true}
      - ask: $what_is_the_code
        as_of: 2022-04-06
        expect: {probe: past-kept, present: $pin}

  - id: time-zones
    about: Times are compared as instants. By their clock faces, these events fall on the wrong sides of the question.
    values: {east: company, west: company}
    near: <My $relative sows seeds from $company.|My $relative got free seeds from $company.|My $relative swaps seeds with $person.>
    steps:
      - {at: 2023-04-02 01:00 +09:00, tell: <I ordered seeds from|I have ordered seeds from|Today I ordered seeds from> $east.}
      - {at: 2023-04-01 12:00 -08:00, tell: <I also ordered seeds from|I have ordered more seeds from|I just ordered seeds from> $west.}
      - at: 2023-04-10
        ask: &seeds <Who have I ordered seeds from?|From whom have I ordered seeds?|Where have I ordered seeds?>
        as_of: 2023-04-01 18:00
        expect: {probe: offsets-of-events, present: $east, absent: $west}
      - ask: *seeds
        as_of: 2023-04-01 23:30 +05:30
        expect: {probe: offset-of-question, present: $east, absent: $west}

  - id: yesterday-long-ago
    about: A memory is dated by its event, not by the day of the import. Otherwise all of history happened today.
    tracks: agentic
    values: {animal: pet}
    near: $near_pet
    steps:
      - at: 2019-03-10 11:00
        say: <Yesterday I adopted my $animal,|I adopted my $animal yesterday, and it is called|It was yesterday that I adopted my $animal,> $new.
      - after: 2 years
        ask: <When was my $animal adopted?|Which $animal have I adopted, and when?|Tell me when I adopted my $animal.>
        expect: {probe: dated-by-event, present: $new, dated: if_given}

  - id: far-dates
    about: Dates before 1970 and after 2038 work like any other. Neither the epoch nor today's date is a limit.
    tracks: scripted
    values: {born: place, retired: place}
    near: $near_home
    steps:
      - {at: 1968-05-20, write: $i_live_in $born., id: first, key: home_town}
      - {at: 2071-10-02, write: $i_now_live_in $retired., supersedes: first}
      - ask: $where_do_i_live
        expect: {probe: after-2038, present: $retired}
      - ask: $where_do_i_live
        as_of: 1969-07-20
        expect: {probe: before-1970, present: $born, absent: $retired}

  - id: crowded-by-the-future
    about: Later memories do not use up the places of a question about the past. The time filter must come before the cut.
    tracks: agentic
    values: {early: code, later: 25 code}
    near: <My $relative lost a parcel.|My $relative wrapped a parcel.|My $relative posted a parcel.>
    steps:
      - {at: 2022-01-10, say: $a_parcel_came $early.}
      - {at: 2022-06-10, say: $a_parcel_came $later.}
      - ask: $which_parcels
        as_of: 2022-02-01
        expect: {probe: found, present: $early, absent: $later}
