version: 1
id: missing.as_of.replaced
about: '"Kudarowick" holds, and is not given although there was room.'
tracks: scripted
diagnose: false
steps:
  - write: My dentist is Kudarowick.
    id: told-1
    at: 2023-03-06 09:00:00
    key: dentist
    value: Kudarowick
  - write: My dentist is Balugawick.
    at: 2023-03-08 09:00:00
    key: dentist
    value: Balugawick
    supersedes: told-1
  - ask: Who is my dentist?
    at: 2023-03-09 09:00:00
    as_of: 2023-03-07 09:00:00
    top_k: 64
    budget: 0
    expect:
      probe: finding
      present: [Kudarowick]
