# A suite of these tests' own, so that they do not move with the built-in one.
version: 1
scenarios:
  - id: employer
    about: A change of job replaces the old employer.
    axis: correction
    steps:
      - say: I work at Brindle.
      - after: 5 months
        say: Today I began to work at Oxmere.
      - ask: Where do I work?
        expect:
          - {probe: finds-new, present: Oxmere}
          - {probe: drops-old, present: Oxmere, stale: Brindle}
  - id: dentist
    about: A fact survives a long silence.
    axis: decay
    steps:
      - say: My dentist is Quillon.
      - say: My locker code is Tarn.
      - after: 2 years
        ask: Who is my dentist?
        expect: {probe: dentist, present: Quillon}
      - ask: What is my locker code?
        expect: {probe: locker, present: Tarn}
  - id: unknown
    about: A subject that never came up gets no evidence.
    axis: abstention
    steps:
      - say: My cat is called Pellam.
      - ask: Which blood group?
        expect: {probe: abstains, abstain: true}
      - ask: What is my cat called?
        expect: {probe: abstains, present: Pellam}
  - id: erased
    about: What was erased stays erased.
    axis: forgetting
    steps:
      - say: My old address is Fenwick.
        id: address
      - say: My new address is Marlow.
      - forget: address
      - ask: What is my address?
        expect: {probe: gone, present: Marlow, absent: Fenwick}
