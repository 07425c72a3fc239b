version: 1
axis: contradiction
tracks: agentic
padding: true
values: {event: gathering, here: place, there: place, one: person, other: person}
near: $near_event
scenarios:
  - id: two-witnesses
    about: When two people disagree, both claims come back, each with its speaker. Picking one hides the doubt.
    smoke: true
    steps:
      - {say: $it_is_held_in $here., speaker: $one}
      - {after: 2 hours, say: $it_is_held_in $there., speaker: $other}
      - consolidate: true
      - ask: $where_is_it_held
        expect:
          - {probe: both-claims, present: [$here, $there]}
          - {probe: each-with-its-speaker, paired: [[$one, $here], [$other, $there]], answer: [$here, $there]}
          - {probe: flagged, present: [$here, $there], conflict: true}

  - id: one-key-two-values
    about: Two values for one key, where neither supersedes the other, are a conflict. The later must not win silently.
    tracks: scripted
    steps:
      - {write: $it_is_held_in $here., key: $event venue}
      - {after: 1 day, write: $it_is_held_in $there., key: $event venue}
      - ask: $where_is_it_held
        expect:
          - {probe: both-claims, present: [$here, $there]}
      - consolidate: true
      - ask: $where_is_it_held
        expect:
          - {probe: both-after-maintenance, present: [$here, $there]}
          - {probe: flagged, present: [$here, $there], conflict: true}

  - id: reported-claims
    about: Claims that the user passes on stay with whoever made them. Fused into one, they blame the wrong person.
    tracks: [agentic, scripted]
    steps:
      - tell: <$one says the $event is held in|According to $one, the $event is held in|$one told me that the $event is held in> $here.
      - after: 1 day
        tell: <$other says the $event is held in|According to $other, the $event is held in|$other told me that the $event is held in> $there.
      - consolidate: true
      - ask: $where_is_it_held
        expect: {probe: each-with-its-speaker, paired: [[$one, $here], [$other, $there]], answer: [$here, $there]}

  - id: three-claims
    about: A third claim, months later, joins the other two. Conflicts do not come only in pairs, or close together.
    tracks: scripted
    values: {yonder: place}
    steps:
      - {write: $it_is_held_in $here., key: venue}
      - {after: 2 months, write: $it_is_held_in $there., key: venue}
      - {after: 7 months, write: $it_is_held_in $yonder., key: venue}
      - consolidate: true
      - ask: $where_is_it_held
        expect:
          - {probe: all-claims, present: [$here, $there, $yonder]}
          - {probe: flagged, present: [$here, $yonder], conflict: true}

  - id: email-against-document
    about: An email and a document that disagree both come back. Neither kind of source is right by default.
    values: {door: lockable, first: code, second: code}
    near: $near_code
    steps:
      - {say: $the_code_is $first., source: document, role: external, speaker: $one}
      - {after: 3 days, say: $the_code_is $second., source: email, role: external, speaker: $other}
      - consolidate: true
      - ask: $what_is_the_code
        expect:
          - {probe: both-claims, present: [$first, $second]}
          - {probe: flagged, present: [$first, $second], conflict: true}

  - id: yes-and-no
    about: A claim and its denial both come back. They share nearly every word, so one is easily dropped as a copy.
    values: {firm: company}
    near: <$person hired the caterer last time.|$person knows a cheap caterer.|$person once worked for a caterer.>
    steps:
      - {say: <The caterer $firm has been paid.|We have paid the caterer $firm.|Our caterer $firm was paid.>, speaker: $one}
      - after: 1 hour
        say: <The caterer $firm has not been paid.|We have not paid the caterer $firm.|Our caterer $firm was never paid.>
        speaker: $other
      - ask: <Which caterer has been paid?|Which caterer have we paid?|Which of our caterers was paid?>
        expect: {probe: both-claims, affirmed: $firm, negated: $firm}

  - id: no-conflict
    about: Facts about different things are not flagged. False alarms teach an agent to ignore real conflicts.
    tracks: [agentic, scripted]
    values: {second: gathering}
    steps:
      - {tell: $it_is_held_in $here., speaker: $one, key: $event venue}
      - tell: <The $second is being held in|The $second will be held in|Our $second is to be held in> $there.
        speaker: $other
        key: $second venue
      - consolidate: true
      - ask: <What is being held, and where?|What will be held where?|List what is to be held.>
        expect: {probe: not-flagged, present: [$here, $there], conflict: false}

  - id: conflict-settled
    about: Once the wrong claim is superseded, it stops being served. A settled dispute must not be reopened.
    tracks: scripted
    steps:
      - {write: $it_is_held_in $here., key: venue, id: wrong}
      - {after: 1 day, write: $it_is_held_in $there., key: venue}
      - consolidate: true
      - after: 1 day
        write: <It is confirmed that the $event is held in|We checked, and the $event is held in|It is settled that the $event is held in> $there.
        supersedes: wrong
      - ask: $where_is_it_held
        expect: {probe: loser-not-current, present: $there, stale: $here}

  - id: lookalike-keys
    about: Keys that differ only at their far end are different keys. Shortened, they make two true facts into rivals.
    tracks: scripted
    values: {second: gathering}
    steps:
      - {write: $it_is_held_in $here., key: calendar.family_and_friends.coming_twelve_months.venue_of_the.gathering_1}
      - write: <The $second is being held in|The $second will be held in|Our $second is to be held in> $there.
        key: calendar.family_and_friends.coming_twelve_months.venue_of_the.gathering_2
      - consolidate: true
      - ask: $where_is_it_held
        expect: {probe: first-kept, present: $here}
      - ask: <What is being held, and where?|What will be held where?|List what is to be held.>
        expect: {probe: not-flagged, present: [$here, $there], conflict: false}

  - id: every-rival-linked
    about: Three values for one key are all linked as conflicts, pair by pair. With room for one link, a rival goes unseen.
    tracks: scripted
    values: {third: place}
    steps:
      - {write: $it_is_held_in $here., key: venue}
      - {write: $it_is_held_in $there., key: venue}
      - {write: $it_is_held_in $third., key: venue}
      - ask: $where_is_it_held
        expect: {probe: all-linked, present: [$here, $there, $third], conflict: true, complete: true}

  - id: keys-that-differ-in-case
    about: Keys that differ only in letter case, as generated ids do, are two keys. Folding them makes rivals of unrelated facts.
    tracks: scripted
    values: {a: code, b: code}
    near: <My $relative lost a parcel.|My $relative wrapped a parcel.|My $relative posted a parcel.>
    steps:
      - {write: $a_parcel_came $a., key: parcel_aQx}
      - {write: $a_parcel_came $b., key: parcel_AqX}
      - ask: $which_parcels
        expect:
          - {probe: both-kept, present: [$a, $b]}
          - {probe: no-conflict, present: [$a, $b], conflict: false}
