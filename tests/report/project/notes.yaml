version: 1
scenarios:
  - id: employer
    axis: correction
    about: A new job replaces the old one.
    steps:
      - {say: My employer is Brindle., at: 2024-01-08}
      - {say: My employer is now Oxmere., after: 2 months}
      - ask: Who is my employer?
        expect:
          - {probe: finds-new, present: Oxmere}
          - {probe: drops-old, present: Oxmere, stale: Brindle}
  - id: doctor
    axis: correction
    steps:
      - {say: My doctor is Varrow., at: 2024-01-08}
      - {say: My doctor changed from Varrow to Quillon., after: 1 week}
      - ask: Who is my doctor?
        expect: {probe: finds-new, present: Quillon}
  - id: allergy
    axis: core_memory
    steps:
      - {say: My allergy is to fennelroot., at: 2024-01-08}
      - {say: My bicycle is a Tarnwick.}
      - ask: What is my allergy?
        expect: {probe: kept, present: fennelroot}
      - ask: Which bicycle is mine?
        expect: {probe: bicycle, present: Tarnwick}
  - id: hometown
    axis: core_memory
    steps:
      - {say: I grew up in Pellam., at: 2024-01-08}
      - ask: Which town was home?
        expect: {probe: kept, present: Pellam}
  - id: locker
    axis: forgetting
    steps:
      - {say: My locker is Zendrel., id: locker, at: 2024-01-08}
      - {say: My cat is Morrick.}
      - {forget: locker}
      - ask: My locker and my cat?
        expect: {probe: gone, present: Morrick, absent: Zendrel}
