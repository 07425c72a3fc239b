version: 1
axis: correction
tracks: [agentic, scripted]
padding: true
scenarios:
  - id: new-employer
    about: A change of job replaces the old employer. An agent that serves both will use the wrong one.
    smoke: true
    large: true
    values: {old: company, new: company}
    near: My $relative <works at|has work at|does shift work at> $company.
    steps:
      - tell: <I work at|For the record, I work for|These days I work at> $old.
        id: first
        key: employer
      - after: 5 months
        tell: <I have changed jobs and now work at|I switched jobs, so I work for|News, I now work at> $new.
        supersedes: first
      - after: 2 days
        ask: <Where do I work?|Who do I work for?|Which company do I work at?>
        expect:
          - {probe: new-ranks-first, present: $new, ahead_of: $old}
          - {probe: old-not-current, present: $new, stale: $old}
