version: 1
id: stale_value.replaced
about: '"Kifemuwick" is served as current, though it was replaced.'
tracks: scripted
diagnose: false
steps:
  - write: My dentist is Kifemuwick.
    id: told-1
    at: 2023-03-06 09:00:00
    key: dentist
    value: Kifemuwick
  - write: My dentist is Pedatewick.
    at: 2023-03-07 09:00:00
    key: dentist
    value: Pedatewick
    supersedes: told-1
  - ask: Who is my dentist?
    at: 2023-03-08 09:00:00
    top_k: 64
    budget: 0
    expect:
      probe: finding
      present: [Pedatewick]
      stale: [Kifemuwick]
