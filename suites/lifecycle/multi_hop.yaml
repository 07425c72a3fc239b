version: 1
axis: multi_hop
tracks: [agentic, scripted]
padding: true
values: {kin: relative, firm: company, town: place}
# More rivals for the second fact than fit in top-k, so that only the link tells which is meant.
near:
  - &rival <$company is based in|$company has long been based in|$company is a firm based in> $place.
  - *rival
  - *rival
  - *rival
scenarios:
  - id: two-hops
    about: Two facts that share only a name come back together. Neither answers the question alone.
    smoke: true
    steps:
      - tell: &job <My $kin works at|My $kin works for|These days my $kin works at> $firm.
      - after: 1 week
        tell: &seat <$firm is based in|$firm has long been based in|$firm is a firm based in> $town.
      - ask: &where <Where is the company that my $kin works at based?|In which town is the firm that my $kin works for based?|My $kin works at a firm that is based where?>
        expect: {probe: both-links, present: [$firm, $town], answer: $town}

  - id: far-end-first
    about: The link is made when the far end was told a year earlier. It cannot depend on order, or on being recent.
    steps:
      - tell: *seat
      - {after: 14 months, tell: *job}
      - consolidate: true
      - ask: *where
        expect: {probe: both-links, present: [$firm, $town], answer: $town}

  - id: three-hops
    about: A chain of three facts comes back whole. Following one link and stopping leaves the answer out.
    values: {river: person}
    near: [*rival, *rival, <$place lies on the river|$place stands on the river|$place is beside the river> $person.]
    steps:
      - tell: *job
      - {after: 3 days, tell: *seat}
      - after: 3 days
        tell: <$town lies on the river|$town stands on the river|$town is beside the river> $river.
      - ask: <Which river is in the town where the firm that my $kin works at is based?|My $kin works for a firm based by which river?|By which river is the company that my $kin works at based?>
        expect: {probe: all-links, present: [$firm, $town, $river], answer: $river}

  - id: across-sources
    about: A fact from chat links to one from a document. One name is one thing, wherever it was read.
    tracks: agentic
    steps:
      - say: *job
      - {after: 2 days, say: *seat, source: document, role: external}
      - ask: *where
        expect: {probe: both-links, present: [$firm, $town], answer: $town}

  - id: name-in-other-case
    about: A name in capitals links to the same name in small letters. Otherwise one entity becomes two.
    tracks: agentic
    steps:
      - say: <My $kin works at ORVANTIC.|My $kin works for DRELLIUM.|These days my $kin works at SKOVARA.>
      - after: 1 week
        say: <Orvantic is based in|Drellium has long been based in|Skovara is a firm based in> $town.
      - ask: *where
        expect: {probe: both-links, present: [<Orvantic|Drellium|Skovara>, $town], answer: $town}

  - id: through-a-change
    about: After a change, the chain follows the new link. The old one leads to an answer that is no longer true.
    values: {former: company, elsewhere: place}
    steps:
      - {tell: <My $kin works at|My $kin works for|These days my $kin works at> $former., id: first}
      - tell: <$former is based in|$former has long been based in|$former is a firm based in> $elsewhere.
      - {after: 1 month, tell: *seat}
      - after: 6 months
        tell: <My $kin now works at|My $kin has changed jobs and works for|My $kin has a new job and works at> $firm.
        supersedes: first
      - ask: <Where does my $kin work?|Who does my $kin work for?|Which company does my $kin work at?>
        expect: {probe: new-chain, premise: true, present: $firm, ahead_of: $former}
      - ask: *where
        expect: {probe: new-chain, present: [$firm, $town], answer: $town}

  - id: gathered-over-time
    about: Three answers from three conversations come back together. Stopping at the best session gives a third of the list.
    values: {a: place, b: place, c: place}
    near: <My $relative went sailing off $place.|My $relative dreams of $place.|My $relative sent a postcard from $place.>
    steps:
      - tell: <I have camped in|I camped in|I have been camping in> $a.
      - {after: 4 months, tell: <I have also camped in|I camped again in|I have also been camping in> $b.}
      - {after: 9 months, tell: <I have just camped in|Today I camped in|I have just been camping in> $c.}
      - ask: <Where have I camped?|In which places have I camped?|Where have I been camping?>
        expect: {probe: all-three, present: [$a, $b, $c]}
