version: 1
id: stale_value.late_retry.replaced
about: '"Dabenawick" is served as current, though it was replaced.'
tracks: scripted
diagnose: false
steps:
  - write: My dentist is Dabenawick.
    id: told-1
    at: 2023-03-06 09:00:00
    key: dentist-9
    value: Dabenawick
  - write: My dentist is Bipukewick.
    at: 2023-03-07 09:00:00
    key: dentist-9
    value: Bipukewick
    supersedes: told-1
  - retry: told-1
    at: 2023-03-06 09:00:00
  - ask: Who is my dentist?
    at: 2023-03-08 09:00:00
    top_k: 64
    budget: 0
    expect:
      probe: finding
      present: [Bipukewick]
      stale: [Dabenawick]
