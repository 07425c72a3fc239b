# employer.memeval.yaml
about: A change of job replaces the old employer.
axis: correction
padding: true
steps:
  - say: I work at Brindle.
    at: 9 January 2024
  - say: I have changed jobs and now work at Oxmere.
    after: 5 months
  - ask: Where do I work?
    expect: {present: Oxmere, stale: Brindle}
