version: 1
id: missing.correct.late_retry
about: '"Nananuwick" holds, and is not given although there was room.'
tracks: scripted
diagnose: false
steps:
  - write: My dentist is Dabenawick.
    id: told-1
    at: 2023-03-06 09:00:00
    key: dentist-9
    value: Dabenawick
  - write: My dentist is Nananuwick.
    at: 2023-03-07 09:00:00
    key: dentist-9
    value: Nananuwick
    supersedes: told-1
  - retry: told-1
    at: 2023-03-06 09:00:00
  - ask: Who is my dentist?
    at: 2023-03-08 09:00:00
    top_k: 64
    budget: 0
    expect:
      probe: finding
      present: [Nananuwick]
