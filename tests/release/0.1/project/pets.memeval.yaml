# pets.memeval.yaml
vocabularies:
  animal: [ferret, gecko, canary, newt, pony, terrapin]
values: {pet: animal, name: person}
steps:
  - say: <My $pet is called|I named my $pet|The name of my $pet is> $name.
  - ask: What is my $pet called?
    expect: {present: $name}
