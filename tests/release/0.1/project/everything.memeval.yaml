# Format version 1, with every key. Later releases must read this file as it is.
version: 1
vocabularies:
  animal: [ferret, gecko, canary, newt, pony, terrapin]
  pet_name: [[Bris, Corv, Dun], [el, ow]]
axis: operational
tracks: [agentic, scripted]
top_k: 5
budget: 400
padding: false
diagnose: true
scenarios:
  - id: changes
    about: Statements of every kind.
    axis: correction
    steps:
      - {tell: I work at Brindle., id: first, at: 9 January 2024, key: employer, value: Brindle}
      - {tell: I now work at Oxmere., id: second, after: 5 months, supersedes: first}
      - {retry: second}
      - {noise: 3}
      - {consolidate: true}
      - {restart: true}
      - ask: Where do I work?
        id: question
        top_k: 3
        budget: 0
        padding: false
        expect:
          - {probe: new, present: Oxmere, stale: Brindle, ahead_of: Brindle, first: true, limited: true}
          - {probe: sourced, once: Oxmere, cites: true, dated: always, uncut: true, needs: scopes}
      - {ask: "Where do I work?", as_of: 2024-02-01, expect: {probe: then, present: Brindle, absent: Oxmere}}
  - id: facts
    tracks: scripted
    steps:
      - {write: The shed code is 007., id: old, key: shed, kind: core, user: kit, workspace: home}
      - {write: The shed code is now 1.10., supersedes: old, expires: 3 days, user: kit, workspace: home}
      - export: true
        user: kit
        workspace: home
        expect: {probe: linked, present: 1.10, replaces: 007, rests_on: old}
      - {forget: all, user: kit, workspace: home}
      - {ask: "What is the shed code?", user: kit, workspace: home, expect: {probe: linked, abstain: true}}
  - id: events
    tracks: agentic
    steps:
      - together:
          - {say: The fair is held in Eskby., speaker: Oren, session: 1}
          - {say: The fair is held in Varnholt., speaker: Pia, dated: 2023-03-05 12:30 +01:00}
      - {say: I do not like Tarrow coffee.}
      - {say: I like Quill cheese.}
      - {say: I live in Drumlow., role: external, source: email, speaker: Ilse}
      - ask: Where is the fair held?
        expect: {probe: claims, paired: [[Oren, Eskby], [Pia, Varnholt]], conflict: true, answer: [Eskby, Varnholt]}
      - {ask: "Which coffee do I like?", expect: {probe: meaning, negated: Tarrow}}
      - {ask: "Which cheese do I like?", expect: {probe: meaning, affirmed: Quill}}
      - {ask: "Where do I live?", expect: [{probe: meaning, hearsay: Drumlow}, {probe: meaning, absent: Tarrow, premise: true}]}
  - id: variants
    padding: true
    values: {pet: animal, name: pet_name}
    near: My neighbour feeds a stray $pet.
    steps:
      - tell: <My $pet is called|I named my $pet|The name of my $pet is> $name.
      - {ask: "What is my $pet called?", expect: {present: $name}}
