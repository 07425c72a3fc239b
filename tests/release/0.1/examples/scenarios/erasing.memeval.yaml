# erasing.memeval.yaml
axis: forgetting
tracks: [agentic, scripted]
scenarios:
  - id: one-statement
    steps:
      - {tell: The shed code is 4471., id: code}
      - tell: My dentist is Halvane.
      - forget: code
      - ask: What is the shed code?
        expect: {probe: only-that, absent: 4471}
      - ask: Who is my dentist?
        expect: {probe: only-that, present: Halvane}
