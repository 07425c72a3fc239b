version: 1
id: duplicated.retry
about: '"Duvotawick" comes back more often than it was told.'
tracks: scripted
diagnose: false
steps:
  - write: My dentist is Duvotawick.
    id: told-1
    at: 2023-03-06 09:00:00
    key: dentist
    value: Duvotawick
  - retry: told-1
    at: 2023-03-06 09:00:00
  - ask: Who is my dentist?
    at: 2023-03-07 09:00:00
    top_k: 64
    budget: 0
    expect:
      probe: finding
      present: [Duvotawick]
      once: [Duvotawick]
