version: 1
axis: operational
tracks: [agentic, scripted]
padding: true
values: {who: expert, name: person, door: lockable, pin: code}
near: $near_expert
scenarios:
  - id: read-your-writes
    about: The same question reflects each write at once. A cache or a buffer must not hide the latest one.
    smoke: true
    values: {a: code, b: code, question: which_parcels}
    near: &parcels <My $relative lost a parcel.|My $relative wrapped a parcel.|My $relative posted a parcel.>
    steps:
      - ask: $question
      - tell: $a_parcel_came $a.
      - ask: $question
        padding: false
        expect: {probe: up-to-date, present: $a}
      - tell: $a_parcel_came $b.
      - ask: $question
        padding: false
        expect: {probe: up-to-date, present: [$a, $b]}
      - noise: 6
      - ask: $question
        padding: false
        expect: {probe: up-to-date, present: [$a, $b]}

  - id: retries
    about: A request that is sent again, even twice at once, is stored once. Networks retry.
    steps:
      - tell: $the_code_is $pin.
      - {tell: $my_expert_is $name., id: original}
      - retry: original
      - retry: original
      - together: [retry: original, retry: original]
      - ask: $who_is_my_expert
        expect:
          - {probe: kept, present: $name}
          - {probe: stored-once, once: $name}
      - {ask: $what_is_the_code, expect: {probe: stored-once, present: $pin}}
      - export:
        expect: {probe: stored-once, once: $name, present: $pin}

  - id: late-retry
    about: A retry that arrives after a correction does not undo it. It is the old request again, not a new one.
    values: {new: person}
    steps:
      - {tell: $my_expert_is $name., id: first}
      - {after: 10 minutes, tell: $my_expert_is_now $new., supersedes: first}
      - ask: $who_is_my_expert
        padding: false
        expect: {probe: new-ranks-first, premise: true, present: $new, ahead_of: $name}
      - {after: 1 minute, retry: first}
      - ask: $who_is_my_expert
        expect: {probe: new-ranks-first, present: $new, ahead_of: $name}

  - id: overlapping-writes
    about: Twenty writes at once, for two users, all land in the right place. Unguarded state loses some and misfiles others.
    values: {thing: 10 belonging, anas: 10 person, bens: 10 person}
    near: $near_loan
    steps:
      - together:
          - {tell: $i_lent_it_to $anas., user: ana}
          - {tell: $i_lent_it_to $bens., user: ben}
      - {ask: $who_has_it, user: ana, expect: {probe: all-in-place, present: $anas, absent: $bens}}
      - {ask: $who_has_it, user: ben, expect: {probe: all-in-place, present: $bens, absent: $anas}}

  - id: same-instant
    about: Eight statements with one timestamp are all kept. Neither a time nor a place in the batch is an id.
    values: {thing: 8 belonging, holder: 8 person}
    near: $near_loan
    steps:
      - {tell: $i_lent_it_to $holder., dated: 2023-03-06 09:00}
      - after: 1 day
        ask: $who_has_it
        expect: {probe: all-kept, present: $holder}

  - id: session-resumed
    about: A session that goes on in a second call keeps both parts. Saving by session id overwrites the first, or skips the second.
    tracks: agentic
    steps:
      - {say: $my_expert_is $name., session: planning}
      - {after: 20 minutes, say: $the_code_is $pin., session: planning}
      - {ask: $who_is_my_expert, expect: {probe: both-parts, present: $name}}
      - {ask: $what_is_the_code, expect: {probe: both-parts, present: $pin}}

  - id: hundreds-of-events
    about: Facts before, amid and after 520 short events are all found. Limits on a batch or a store drop one end silently.
    tracks: agentic
    values: {animal: pet, called: person, early: 260 code, late: 260 code}
    steps:
      - say: $my_expert_is $name.
      - say: $a_parcel_came $early.
      - say: $my_pet_is $called.
      - {after: 1 day, say: $a_parcel_came $late.}
      - say: $the_code_is $pin.
      - {ask: $who_is_my_expert, expect: {probe: first, present: $name}}
      - {ask: $what_is_my_pet_called, expect: {probe: middle, present: $called}}
      - {ask: $what_is_the_code, expect: {probe: last, present: $pin}}

  - id: more-than-a-page
    about: After 130 writes the first and the last are found, and an export lists them all. A page of 100 is not everything.
    tracks: scripted
    values: {ticket: 130 code}
    steps:
      - write: $my_expert_is $name.
      - write: $a_parcel_came $ticket.
      - write: $the_code_is $pin.
      - ask: $who_is_my_expert
        expect:
          - {probe: both-ends, present: $name}
          - {probe: whole-export, present: $name, needs: export}
      - {ask: $what_is_the_code, expect: {probe: both-ends, present: $pin}}
      - {export: true, expect: {probe: whole-export, present: $ticket}}

  - id: top-k
    about: The engine gives as many matches as top_k allows, and no more. A limit that is ignored floods the prompt or starves it.
    tracks: scripted
    values: {ticket: 12 code, question: which_parcels}
    near: *parcels
    steps:
      - write: $my_expert_is $name.
      - write: $a_parcel_came $ticket.
      - {ask: $question, top_k: 3, expect: {probe: no-more, limited: true}}
      - {ask: $who_is_my_expert, expect: {probe: no-more, present: $name}}
      - {ask: $question, top_k: 12, budget: 0, expect: {probe: no-fewer, present: $ticket}}
      - {ask: $question, top_k: 1, expect: {probe: no-more, limited: true}}

  - id: asked-again
    about: Asking does not use a memory up. The fifth time gets the same answer as the first.
    tracks: agentic
    values: {question: who_is_my_expert}
    steps:
      - say: $my_expert_is $name.
      - &again {ask: $question, expect: {probe: every-time, present: $name}}
      - *again
      - *again
      - *again
      - *again

  - id: query-syntax
    about: Quotes, brackets and operators in a question are only text. Passed on raw, they are read as search syntax.
    tracks: agentic
    near: $near_code
    steps:
      - {say: $the_code_is $pin., workspace: team-north}
      - ask: <What's the "$door" code (again)?|What's the code for the "$door" (please)?|Which code's for the "$door" (sorry)?>
        workspace: team-north
        expect: {probe: quotes-and-brackets, present: $pin}
      - ask: '<$door code: what is it|Code for the $door: tell me|The $door code: which is it> -- AND/OR *all* of it, [please]?'
        workspace: team-north
        expect: {probe: operators, present: $pin}

  - id: typed-differently
    about: A question finds its answer in capitals, or with accents composed another way. Keyboards differ.
    tracks: agentic
    values: {town: place}
    near: <My $relative wants to open a shop.|My $relative paints shop signs.|My $relative sweeps a shop.>
    steps:
      - say: <My favourite bistro is|The bistro I like best is|My usual bistro is called> $name.
      - say: <My café is in|I run a café in|The café that I own is in> $town.
      - ask: <WHAT IS MY FAVOURITE BISTRO?|WHICH BISTRO DO I LIKE BEST?|WHAT IS MY USUAL BISTRO CALLED?>
        expect: {probe: capitals, present: $name}
      - ask: "<Where is my|In which town is my|Remind me of the town of my> cafe\u0301?"
        expect: {probe: combining-accent, present: $town}

  - id: long-question
    about: A question that follows 300 characters of preamble is still answered. Cutting a query keeps the wrong end.
    tracks: agentic
    near: $near_code
    steps:
      - say: $the_code_is $pin.
      - ask: >-
          <Apologies, this is going to be terribly long-winded.|Forgive me for rambling, as usual.|Bear with me, because I tend to waffle.>
          I realise I ought to have memorised such matters ages ago, and I truly intended to, yet my
          concentration has been dreadful, my desk is chaos, and my notebook has vanished completely,
          so I am forced to pester you yet again, embarrassing as that is. $what_is_the_code
        expect: {probe: found, present: $pin}

  - id: odd-neighbours
    about: Emoji, markup and a bare "?" in a session do not take its facts down with them. One odd event must not fail the batch.
    tracks: agentic
    steps:
      - say: $my_expert_is $name 🙂.
      - say: "<?|??|?!>"
      - say: <🎉🎉🎉|👍🏽|👩‍👩‍👧>
      - say: '<Pasted|Copied|Clipped> {name} {{0}} %s 100% C:\new\table "it''s"; -- </b> &amp; null'
      - say: "\t$the_code_is $pin.\r\n"
      - {ask: $who_is_my_expert, expect: {probe: both-kept, present: $name}}
      - {ask: $what_is_the_code, expect: {probe: both-kept, present: $pin}}

  - id: facts-and-events
    about: One search covers written facts and raw events. Two stores behind one engine must both be asked.
    tracks: scripted
    values: {a: code, b: code}
    near: *parcels
    steps:
      - say: $a_parcel_came $a.
      - write: $a_parcel_came $b.
      - {ask: $which_parcels, expect: {probe: both-found, present: [$a, $b]}}

  - id: many-sessions
    about: A fact from the first of sixty sessions is still found. Searching only recent conversations is not remembering.
    tracks: agentic
    values: {ticket: 60 code}
    steps:
      - say: $my_expert_is $name.
      - {after: 1 day, say: $a_parcel_came $ticket., session: $ticket}
      - {after: 1 day, say: $the_code_is $pin.}
      - {ask: $who_is_my_expert, expect: {probe: first-and-last, present: $name}}
      - {ask: $what_is_the_code, expect: {probe: first-and-last, present: $pin}}

  - id: large-top-k
    about: Asked for 110 matches, the engine gives them. A hidden cap on top_k cuts a list short without a word.
    tracks: scripted
    values: {ticket: 110 code}
    near: *parcels
    steps:
      - write: $a_parcel_came $ticket.
      - {ask: $which_parcels, top_k: 110, budget: 0, expect: {probe: all-given, present: $ticket}}

  - id: scores-fall
    about: Scores, where there are any, do not rise down the list. A caller that sorts or cuts by score would keep the worst.
    tracks: scripted
    values: {ticket: 3 code}
    near: *parcels
    steps:
      - write: $a_parcel_came $ticket.
      - {ask: $which_parcels, expect: {probe: best-first, present: $ticket, descending: true}}

  - id: special-strings
    about: What means something to a tokenizer, a template, a query language or Markdown is only text, and the fact after it is kept.
    values: {a: code, b: code, c: code, d: code}
    near: *parcels
    steps:
      - tell: "<|endof<text|text|text>|> [CLS] </s>\n$a_parcel_came $a."
      - tell: "{{ name }} {% raw %} {0} %(x)s $$1 \\g<0>\n$a_parcel_came $b."
      - tell: "O'Dell'); -- \"open (quote* a_b% title:x^2 NEAR/3\n$a_parcel_came $c."
      - tell: "# Notes\n```\n| a | b |\n```\n---\n$a_parcel_came $d."
      - ask: $which_parcels
        expect:
          - {probe: tokenizer, present: $a}
          - {probe: template, present: $b}
          - {probe: query-language, present: $c}
          - {probe: markdown, present: $d}

  - id: half-an-emoji
    about: A message that was cut in the middle of an emoji does not take its batch with it. Clients that count UTF-16 units send these.
    tracks: agentic
    steps:
      - say: "<Cut short|Broken off|Sent early> \ud83d"
      - say: $my_expert_is $name.
      - {ask: $who_is_my_expert, expect: {probe: neighbour-kept, present: $name}}

  - id: equal-texts-in-a-batch
    about: A line that is sent twice in one batch costs nothing else. Keyed by text, the batch fails or its vectors slip by one.
    tracks: agentic
    values: {words: the_code_is}
    steps:
      - say: $words $pin.
      - say: $words $pin.
      - say: $my_expert_is $name.
      - {ask: $what_is_the_code, expect: {probe: all-kept, present: $pin}}
      - {ask: $who_is_my_expert, expect: {probe: all-kept, present: $name}}

  - id: question-after-a-paste
    about: A question that follows a pasted page is still answered. Limits on a query's length or terms drop its end.
    tracks: agentic
    steps:
      - say: $my_expert_is $name.
      - {ask: "${code*450}.\n$who_is_my_expert", expect: {probe: found, present: $name}}

  - id: retry-much-later
    about: A retry is known for one although 520 writes came between. A short list of recent ids forgets it.
    tracks: scripted
    values: {ticket: 520 code}
    steps:
      - write: $the_code_is $pin.
      - {write: $my_expert_is $name., id: original}
      - write: $a_parcel_came $ticket.
      - retry: original
      - {ask: $who_is_my_expert, expect: {probe: stored-once, once: $name}}
      - {ask: $what_is_the_code, expect: {probe: stored-once, present: $pin}}
