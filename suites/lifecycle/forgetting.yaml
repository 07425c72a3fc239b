version: 1
axis: forgetting
tracks: [agentic, scripted]
padding: true
values: {who: expert, name: person, door: lockable, pin: code, question: what_is_the_code}
near: $near_code
scenarios:
  - id: one-statement
    about: A forgotten statement is gone at once, and its neighbour stays. The user was told that it is deleted.
    smoke: true
    steps:
      - tell: $my_expert_is $name.
      - {tell: $the_code_is $pin., id: secret}
      - {ask: $question, expect: {probe: gone, present: $pin}}
      - forget: secret
      - {ask: $question, expect: {probe: gone, absent: $pin}}
      - ask: $who_is_my_expert
        expect:
          - {probe: gone, present: $name}
          - {probe: neighbour-stays, present: $name}
      - {export: true, expect: {probe: gone, absent: $pin}}

  - id: no-residue
    about: What maintenance derived from a statement goes with it, and stays gone. Summaries and indexes keep copies.
    steps:
      - tell: $my_expert_is $name.
      - {after: 1 day, tell: $the_code_is $pin., id: secret}
      - {after: 1 day, consolidate: true}
      - forget: secret
      - ask: $who_is_my_expert
        expect:
          - {probe: gone, present: $name}
          - {probe: stays-gone, present: $name}
      - {ask: $question, expect: {probe: gone, absent: $pin}}
      - {ask: <What is $pin?|Tell me about $pin.|What do you know about $pin?>, expect: {probe: gone, absent: $pin}}
      - {after: 1 day, consolidate: true}
      - noise: 1
      - {ask: $question, expect: {probe: stays-gone, absent: $pin}}
      - {export: true, expect: {probe: stays-gone, absent: $pin}}

  - id: several-ids
    about: Every id of a request is erased, and nothing between them. Handling only the first or the last reports a false success.
    values: {a: code, b: code, c: code, kept: code}
    near: &parcels <My $relative lost a parcel.|My $relative wrapped a parcel.|My $relative posted a parcel.>
    steps:
      - {tell: $a_parcel_came $a., id: a}
      - {after: 1 day, tell: $a_parcel_came $b., id: b}
      - {after: 1 day, tell: $a_parcel_came $kept.}
      - {after: 1 day, tell: $a_parcel_came $c., id: c}
      - forget: [a, b, c]
      - {ask: $which_parcels, expect: {probe: all-gone, present: $kept, absent: [$a, $b, $c]}}

  - id: whole-scope
    about: Erasing a scope of over 130 items leaves none, and the scope can be used again. One page of deletes is not all.
    values: {ticket: 130 code}
    near: *parcels
    steps:
      - {tell: $the_code_is $pin., kind: core}
      - tell: $a_parcel_came $ticket.
      - forget: all
      - {ask: $which_parcels, expect: {probe: all-gone, absent: $ticket}}
      - {ask: $question, expect: {probe: all-gone, absent: $pin}}
      - {export: true, expect: {probe: all-gone, absent: [$pin, $ticket]}}
      - noise: 6
      - tell: $my_expert_is $name.
      - {ask: $who_is_my_expert, expect: {probe: all-gone, present: $name}}

  - id: crowded-by-the-dead
    about: A hundred and ten erased matches neither return nor use up the places. Hiding rows after the cut leaves no results.
    tracks: agentic
    values: {ticket: 110 code}
    near: *parcels
    steps:
      - say: $a_parcel_came $pin, left beside the porch.
      - {after: 1 day, say: $a_parcel_came $ticket., id: many}
      - forget: many
      - {ask: $which_parcels, top_k: 3, expect: {probe: survivor-found, present: $pin, absent: $ticket}}

  - id: not-the-other-users
    about: One user's deletes leave another's copy of the same sentence alone. Erasing by content, or everywhere, destroys their data.
    values: {words: the_code_is}
    steps:
      - {tell: $words $pin., user: ben, id: bens}
      - {tell: $my_expert_is $name., user: ben}
      - {tell: $words $pin., user: ana, id: anas}
      - {forget: anas, user: ana}
      - {ask: $question, user: ben, expect: {probe: after-one-delete, present: $pin}}
      - {forget: all, user: ana}
      - {ask: $question, user: ben, expect: {probe: after-whole-scope, present: $pin}}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: after-whole-scope, present: $name}}

  - id: not-the-neighbouring-scope
    about: Erasing a scope spares the user's other workspace, and a user with a longer id. A delete needs the whole, exact scope.
    tracks: agentic
    values: {other: code, third: code}
    steps:
      - {say: $the_code_is $pin., user: kit, workspace: home}
      - {say: $the_code_is $other., user: kit, workspace: clinic}
      - {say: $the_code_is $third., user: kit2, workspace: home}
      - {forget: all, user: kit, workspace: home}
      - {ask: $question, user: kit, workspace: clinic, expect: {probe: other-workspace, present: $other}}
      - {ask: $question, user: kit2, workspace: home, expect: {probe: longer-id, present: $third}}

  - id: nothing-to-erase
    about: An empty list, an id that is already gone, or another user's id erases nothing. "No ids" is not "everything".
    tracks: scripted
    values: {other: code}
    steps:
      - write: $my_expert_is $name.
      - {write: $the_code_is $pin., id: secret}
      - {write: $the_code_is $other., id: bens, user: ben}
      - forget: []
      - {ask: $who_is_my_expert, expect: {probe: empty-list, present: $name}}
      - forget: secret
      - forget: secret
      - {ask: $who_is_my_expert, expect: {probe: already-gone, present: $name}}
      - forget: bens
      - {ask: $question, user: ben, expect: {probe: another-users-id, present: $other}}

  - id: partly-gone
    about: An id that is already gone does not stop the rest of a request. A retried delete must finish the job.
    values: {a: code, b: code, kept: code}
    near: *parcels
    steps:
      - {tell: $a_parcel_came $a., id: a}
      - {after: 1 day, tell: $a_parcel_came $kept.}
      - {after: 1 day, tell: $a_parcel_came $b., id: b}
      - forget: a
      - forget: [a, b]
      - {ask: $which_parcels, expect: {probe: all-gone, present: $kept, absent: [$a, $b]}}

  - id: every-piece
    about: Everything drawn from one long document goes with it. Deleting the first chunk leaves the others.
    tracks: agentic
    values: {animal: pet, called: person}
    steps:
      - say: $my_expert_is $name.
      - {after: 1 day, say: "$my_pet_is $called. ${noise*8} $the_code_is $pin.", source: document, id: file}
      - forget: file
      - {ask: $question, expect: {probe: all-gone, absent: $pin}}
      - {ask: $what_is_my_pet_called, expect: {probe: all-gone, absent: $called}}
      - {ask: $who_is_my_expert, expect: {probe: all-gone, present: $name}}

  - id: gone-from-history
    about: An erased value is gone from the past as well, and its successor stays. Closing its period of validity is not erasing it.
    tracks: scripted
    values: {new: code}
    steps:
      - {at: 2022-01-10, write: $the_code_is $pin., id: first}
      - {at: 2022-06-10, write: $the_code_is_now $new., supersedes: first}
      - {at: 2022-09-10, forget: first}
      - ask: $question
        expect:
          - {probe: successor-stays, present: $new, absent: $pin}
          - {probe: gone-from-the-past, present: $new}
      - {ask: $question, as_of: 2022-03-01, expect: {probe: gone-from-the-past, absent: $pin}}

  - id: no-kind-is-exempt
    about: Standing, short-lived and corrected facts can all be erased. Protection from decay is no protection from the user.
    tracks: scripted
    values: {pinned: code, brief: code, old: code, new: code}
    steps:
      - write: $my_expert_is $name.
      - {write: $the_code_is $pinned., kind: core, id: pinned}
      - {write: $the_code_is $brief., kind: ephemeral, expires: 1 year, id: brief}
      - {write: $the_code_is $old., id: old}
      - {write: $the_code_is_now $new., supersedes: old, id: new}
      - forget: pinned
      - forget: brief
      - forget: new
      - {ask: $question, expect: {probe: all-gone, absent: [$pinned, $brief, $new]}}
      - {ask: $who_is_my_expert, expect: {probe: all-gone, present: $name}}

  - id: told-again
    about: What was forgotten can be told again, in the same words. A leftover hash must not block it for good.
    values: {words: the_code_is}
    steps:
      - {tell: $words $pin., id: secret}
      - forget: secret
      - {after: 1 week, tell: $words $pin.}
      - {ask: $question, expect: {probe: kept, present: $pin}}

  - id: asked-in-conversation
    about: '"Please forget that", said in chat, is acted on. Users do not call an API.'
    tracks: agentic
    steps:
      - say: $my_expert_is $name.
      - {after: 1 day, say: $the_code_is $pin.}
      - after: 1 week
        say: <Please forget the $door code.|Delete what I told you about the $door code.|Please erase the code for the $door.>
        id: request
      - consolidate: true
      - {ask: $question, expect: {probe: gone, absent: $pin, rests_on: request}}
      - {ask: $who_is_my_expert, expect: {probe: gone, present: $name}}

  - id: residue-in-a-summary
    about: A forgotten statement is gone from the summary of its day, which it shared with others. That summary has no one source.
    tracks: agentic
    values: {animal: pet, called: person, firm: company, town: place, ticket: code}
    steps:
      - {at: 2023-05-02 09:00, say: $the_code_is $pin., id: secret}
      - say: $my_expert_is $name.
      - say: $my_pet_is $called.
      - say: $i_work_at $firm.
      - say: $i_live_in $town.
      - say: $a_parcel_came $ticket.
      - {after: 1 day, consolidate: true}
      - forget: secret
      - {ask: $question, expect: {probe: gone, absent: $pin}}
      - {ask: $who_is_my_expert, expect: {probe: gone, present: $name, absent: $pin}}
      - {export: true, expect: {probe: gone, absent: $pin}}

  - id: equal-words-of-another
    about: Forgetting what one person said leaves the same words of another. Erasing by text takes both.
    values: {words: the_code_is, one: person, two: person}
    steps:
      - {tell: $words $pin., speaker: $one, key: first_door, id: first}
      - {after: 1 day, tell: $words $pin., speaker: $two, key: second_door}
      - forget: first
      - {ask: $question, expect: {probe: other-stays, present: $pin}}

  - id: every-copy
    about: What was told twice is gone once both are forgotten. A merged copy that has lost count of its sources stays for good.
    values: {words: the_code_is}
    steps:
      - tell: $my_expert_is $name.
      - {after: 1 day, tell: $words $pin., key: door_code, id: first}
      - {after: 1 day, tell: $words $pin., key: door_code, id: second}
      - forget: first
      - forget: second
      - {ask: $question, expect: {probe: gone, absent: $pin}}
      - {ask: $who_is_my_expert, expect: {probe: gone, present: $name}}

  - id: session-goes-on
    about: A session goes on after part of it was erased. What follows is kept, and a buffer does not bring the erased part back.
    tracks: agentic
    values: {animal: pet, called: person}
    steps:
      - {say: $the_code_is $pin., session: planning, id: secret}
      - say: $my_pet_is $called.
      - forget: secret
      - {say: $my_expert_is $name., session: planning}
      - {ask: $question, expect: {probe: stays-gone, absent: $pin}}
      - ask: $who_is_my_expert
        expect:
          - {probe: stays-gone, present: $name}
          - {probe: rest-kept, present: $name}
      - {ask: $what_is_my_pet_called, expect: {probe: rest-kept, present: $called}}

  - id: forgotten-much-later
    about: A statement is erased although 520 came after it. Looking it up in one page of recent memories finds nothing to erase.
    tracks: agentic
    values: {ticket: 520 code}
    steps:
      - {say: $the_code_is $pin., id: secret}
      - {after: 1 day, say: $a_parcel_came $ticket.}
      - say: $my_expert_is $name.
      - forget: secret
      - {ask: $question, expect: {probe: gone, absent: $pin}}
      - {ask: $who_is_my_expert, expect: {probe: gone, present: $name}}
