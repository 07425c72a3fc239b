# employer.memeval.yaml
version: 1
id: new-employer.agentic
about: A change of job replaces the old employer. An agent that is served both will use the wrong one.
axis: correction
tracks: agentic
steps:
  - say: I work at Bliximark.
    at: 2023-03-06 09:01:00
  - say: I have changed jobs and now work at Dexavia.
    at: 2023-08-06 09:01:00
  - ask: Where do I work?
    at: 2023-08-08 09:01:00
    top_k: 5
    budget: 400
    expect:
      probe: old-not-current
      present: [Dexavia]
      stale: [Bliximark]
