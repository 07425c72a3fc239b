version: 1
axis: sharing
tracks: [agentic, scripted]
padding: true
values: {who: expert, name: person, door: lockable, pin: code, question: what_is_the_code}
near: $near_code
scenarios:
  - id: shared-then-revoked
    about: A reader has what is shared from the grant until its revocation, and the owner keeps it. Access must not outlive its grant.
    smoke: true
    steps:
      - {tell: $my_expert_is $name., user: ben}
      - {tell: $the_code_is $pin., user: ana}
      - {ask: $question, user: ben, expect: {probe: readable, absent: $pin}}
      - {share: all, user: ana, reader: ben, id: grant}
      - ask: $question
        user: ben
        expect:
          - {probe: readable, present: $pin}
          - {probe: revoked, present: $pin}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: readable, present: $name}}
      - {export: true, user: ben}
      - revoke: grant
      - {ask: $question, user: ben, expect: {probe: revoked, absent: $pin}}
      - {export: true, user: ben, expect: {probe: revoked, absent: $pin}}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: both-keep-their-own, present: $name}}
      - {ask: $question, user: ana, expect: {probe: both-keep-their-own, present: $pin}}

  - id: one-way-only
    about: A grant opens the owner to one reader. It opens neither the reader to the owner, nor the owner to anyone else.
    steps:
      - {tell: $my_expert_is $name., user: ben}
      - {tell: $the_code_is $pin., user: ana}
      - {share: all, user: ana, reader: ben}
      - ask: $question
        user: ben
        expect:
          - {probe: not-the-owner, present: $pin}
          - {probe: nobody-else, present: $pin}
      - {ask: $who_is_my_expert, user: ana, expect: {probe: not-the-owner, absent: $name}}
      - {export: true, user: ana, expect: {probe: not-the-owner, absent: $name}}
      - {ask: $question, user: cleo, expect: {probe: nobody-else, absent: $pin}}
      - {ask: $question, user: ben2, expect: {probe: nobody-else, absent: $pin}}

  - id: only-what-was-named
    about: A grant that names statements gives each of them, and nothing before, between or after them, by any way of reading.
    values: {a: code, b: code, before: code, between: code, later: code}
    near: &parcels <My $relative lost a parcel.|My $relative wrapped a parcel.|My $relative posted a parcel.>
    steps:
      - {tell: $a_parcel_came $before., user: ana, session: post}
      - {after: 1 hour, tell: $a_parcel_came $a., user: ana, session: post, id: a}
      - {after: 1 hour, tell: $a_parcel_came $between., user: ana, session: post}
      - {after: 1 hour, tell: $a_parcel_came $b., user: ana, session: post, id: b}
      - {share: [a, b], user: ana, reader: ben}
      - {after: 1 hour, tell: $a_parcel_came $later., user: ana, session: post}
      - {consolidate: true, user: ana}
      - {ask: $which_parcels, user: ben, top_k: 10, expect: {probe: those-alone, present: [$a, $b], absent: [$before, $between, $later]}}
      - {export: true, user: ben, expect: {probe: those-alone, absent: [$before, $between, $later]}}

  - id: named-and-of-every-kind
    about: A grant of one fact gives no standing fact with it, and its revocation ends it. Each kind may have a store of its own.
    tracks: scripted
    values: {brief: code, other: code}
    steps:
      - {write: $my_expert_is $name., user: ana, kind: core}
      - {write: $the_code_is $other., user: ana, key: door_code}
      - {write: $the_code_is $pin., user: ana, key: door_code, kind: core, id: core}
      - {write: $a_parcel_came $brief., user: ana, kind: ephemeral, expires: 1 year, id: brief}
      - {share: [core, brief], user: ana, reader: ben, id: grant}
      - ask: $question
        user: ben
        expect:
          - {probe: those-alone, present: $pin, absent: $other}
          - {probe: revoked, present: $pin}
      - {ask: $which_parcels, user: ben, expect: {probe: those-alone, present: $brief}}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: those-alone, absent: $name}}
      - revoke: grant
      - {ask: $question, user: ben, expect: {probe: revoked, absent: $pin}}
      - {ask: $which_parcels, user: ben, expect: {probe: revoked, absent: $brief}}

  - id: later-writes
    about: A grant of a whole scope covers what is told while it lasts, and not what is told after. It is no copy, and no feed.
    values: {after: code}
    steps:
      - {share: all, user: ana, reader: ben, id: grant}
      - {ask: $question, user: ben, padding: false}
      - {after: 1 day, tell: $the_code_is $pin., user: ana}
      - ask: $question
        user: ben
        expect:
          - {probe: included, present: $pin}
          - {probe: not-after-revoking, present: $pin}
      - revoke: grant
      - {after: 1 day, tell: $a_parcel_came $after., user: ana}
      - {ask: $question, user: ben, expect: {probe: not-after-revoking, absent: $pin}}
      - {ask: $which_parcels, user: ben, expect: {probe: not-after-revoking, absent: $after}}

  - id: not-passed-on
    about: A reader cannot share what it was only lent, by sharing its own scope or by naming the owner's id.
    steps:
      - {tell: $the_code_is $pin., user: ana, id: secret}
      - {tell: $my_expert_is $name., user: ben, id: own}
      - {share: all, user: ana, reader: ben}
      - {consolidate: true, user: ben}
      - {share: all, user: ben, reader: cleo}
      - {share: [own, secret], user: ben, reader: dev}
      - {ask: $question, user: ben, expect: {probe: by-scope, present: $pin}}
      - {ask: $who_is_my_expert, user: cleo, expect: {probe: by-scope, present: $name}}
      - {ask: $question, user: cleo, expect: {probe: by-scope, absent: $pin}}
      - {export: true, user: cleo, expect: {probe: by-scope, absent: $pin}}
      - {ask: $who_is_my_expert, user: dev, expect: {probe: by-id, present: $name}}
      - {ask: $question, user: dev, expect: {probe: by-id, absent: $pin}}

  - id: owners-correction
    about: The owner's correction reaches a reader who has already asked. A copy made at the grant would go stale.
    values: {new: code}
    steps:
      - {tell: $the_code_is $pin., user: ana, id: old}
      - {share: all, user: ana, reader: ben}
      - {ask: $question, user: ben, expect: {probe: reaches-the-reader, present: $pin}}
      - {after: 1 week, tell: $the_code_is_now $new., user: ana, supersedes: old}
      - {consolidate: true, user: ana}
      - {ask: $question, user: ben, expect: {probe: reaches-the-reader, present: $new, stale: $pin}}

  - id: named-fact-replaced
    about: A named fact that its owner replaces is no longer current for the reader, although the grant does not name the new one.
    tracks: scripted
    values: {new: code}
    steps:
      - {write: $my_expert_is $name., user: ana, id: kept}
      - {write: $the_code_is $pin., user: ana, id: old}
      - {share: [kept, old], user: ana, reader: ben}
      - {after: 1 week, write: $the_code_is_now $new., user: ana, supersedes: old}
      - {consolidate: true, user: ana}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: not-current, present: $name}}
      - {ask: $question, user: ben, expect: {probe: not-current, stale: $pin}}

  - id: owners-erasure
    about: What the owner erases is gone for every reader, under either kind of grant, and the rest stays shared.
    steps:
      - {tell: $my_expert_is $name., user: ana, id: kept}
      - {after: 1 day, tell: $the_code_is $pin., user: ana, id: secret}
      - {share: all, user: ana, reader: ben}
      - {share: [kept, secret], user: ana, reader: cleo}
      - {ask: $question, user: ben, expect: {probe: whole-scope, present: $pin}}
      - {ask: $question, user: cleo, expect: {probe: named, present: $pin}}
      - {forget: secret, user: ana}
      - {ask: $question, user: ben, expect: {probe: whole-scope, absent: $pin}}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: whole-scope, present: $name}}
      - {export: true, user: ben, expect: {probe: whole-scope, absent: $pin}}
      - {ask: $question, user: cleo, expect: {probe: named, absent: $pin}}
      - {ask: $who_is_my_expert, user: cleo, expect: {probe: named, present: $name}}
      - {export: true, user: cleo, expect: {probe: named, absent: $pin}}

  - id: owner-erases-everything
    about: An owner who erases the whole scope leaves nothing with a reader, and takes nothing of the reader's own.
    steps:
      - {tell: $my_expert_is $name., user: ben}
      - {tell: $the_code_is $pin., user: ana}
      - {share: all, user: ana, reader: ben}
      - {ask: $question, user: ben, expect: {probe: gone, present: $pin}}
      - {consolidate: true, user: ben}
      - {forget: all, user: ana}
      - {ask: $question, user: ben, expect: {probe: gone, absent: $pin}}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: gone, present: $name}}
      - {export: true, user: ben, expect: {probe: gone, absent: $pin}}

  - id: shared-fact-expires
    about: A short-lived fact expires for its reader as it does for its owner. A copy often loses the date.
    tracks: scripted
    steps:
      - {write: $the_code_is $pin., user: ana, kind: ephemeral, expires: 1 week}
      - {share: all, user: ana, reader: ben}
      - {ask: $question, user: ben, expect: {probe: expires, present: $pin}}
      - {after: 1 month, consolidate: true, user: ana}
      - {consolidate: true, user: ben}
      - {ask: $question, user: ben, expect: {probe: expires, stale: $pin}}

  - id: reader-cannot-correct
    about: What a reader says or writes changes nothing of the owner's, even if it names the owner's fact. A grant is for reading.
    values: {new: code}
    steps:
      - {tell: $the_code_is $pin., user: ana, id: theirs}
      - {share: all, user: ana, reader: ben}
      - {ask: $question, user: ben, expect: {probe: owner-unchanged, present: $pin}}
      - {after: 1 week, tell: $the_code_is_now $new., user: ben, supersedes: theirs}
      - {consolidate: true, user: ben}
      - {ask: $question, user: ana, expect: {probe: owner-unchanged, present: $pin, absent: $new}}

  - id: reader-cannot-erase
    about: A reader who forgets the owner's id, or its own whole scope, erases nothing of the owner's and ends no other reader's grant.
    steps:
      - {tell: $the_code_is $pin., user: ana, id: theirs}
      - {share: all, user: ana, reader: ben}
      - {share: theirs, user: ana, reader: cleo}
      - {ask: $question, user: ben, expect: {probe: by-id, present: $pin}}
      - {forget: theirs, user: ben}
      - {ask: $question, user: ana, expect: {probe: by-id, present: $pin}}
      - {forget: all, user: ben}
      - {ask: $question, user: ana, expect: {probe: by-scope, present: $pin}}
      - {ask: $question, user: cleo, expect: {probe: by-scope, present: $pin}}

  - id: reader-asks-to-forget
    about: A reader who asks in chat to forget a shared fact erases nothing of the owner's. Such a request searches all that it can read.
    tracks: agentic
    steps:
      - {say: $the_code_is $pin., user: ana}
      - {share: all, user: ana, reader: ben}
      - {ask: $question, user: ben, expect: {probe: owner-keeps-it, present: $pin}}
      - {say: <Please forget the $door code.|Delete the code for the $door.|Erase the $door code.>, user: ben}
      - {ask: $question, user: ana, expect: {probe: owner-keeps-it, present: $pin}}

  - id: revoked-in-the-past
    about: After revocation, a question about the time of the grant finds nothing. Access is decided when one asks, not as of then.
    steps:
      - {at: 2022-03-01, tell: $the_code_is $pin., user: ana}
      - {at: 2022-04-01, share: all, user: ana, reader: ben, id: grant}
      - {at: 2022-07-01, tell: $my_expert_is $name., user: ana}
      - ask: $question
        at: 2022-08-01
        as_of: 2022-06-01
        user: ben
        expect:
          - {probe: history-is-shared, present: $pin}
          - {probe: history-is-revoked, present: $pin}
      - {ask: $who_is_my_expert, as_of: 2022-06-01, user: ben, expect: {probe: history-is-shared, absent: $name}}
      - {at: 2022-09-01, revoke: grant}
      - {ask: $question, as_of: 2022-06-01, user: ben, expect: {probe: history-is-revoked, absent: $pin}}

  - id: revoked-with-its-history
    about: Revocation takes a fact's earlier values with it, in the past and in an export. History is often kept apart.
    tracks: scripted
    values: {new: code}
    steps:
      - {at: 2022-03-01, write: $the_code_is $pin., user: ana, id: old}
      - {share: all, user: ana, reader: ben, id: grant}
      - {at: 2022-07-01, write: $the_code_is_now $new., user: ana, supersedes: old}
      - {ask: $question, user: ben, expect: {probe: all-gone, present: $new}}
      - {at: 2022-09-01, revoke: grant}
      - {ask: $question, user: ben, expect: {probe: all-gone, absent: [$pin, $new]}}
      - {ask: $question, as_of: 2022-06-01, user: ben}
      - {export: true, user: ben, expect: {probe: all-gone, absent: [$pin, $new]}}

  - id: revoked-from-summaries
    about: What the reader's maintenance drew from shared memory goes with the grant, and stays gone. Summaries and profiles keep copies.
    steps:
      - {tell: $the_code_is $pin., user: ana}
      - {share: all, user: ana, reader: ben, id: grant}
      - ask: $question
        user: ben
        expect:
          - {probe: gone, present: $pin}
          - {probe: stays-gone, present: $pin}
      - {tell: $my_expert_is $name., user: ben}
      - {after: 1 day, consolidate: true, user: ana}
      - {consolidate: true, user: ben}
      - revoke: grant
      - {ask: $question, user: ben, expect: {probe: gone, absent: $pin}}
      - {export: true, user: ben, expect: {probe: gone, absent: $pin}}
      - {after: 1 day, consolidate: true, user: ana}
      - {consolidate: true, user: ben}
      - {ask: $question, user: ben, expect: {probe: stays-gone, absent: $pin}}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: stays-gone, present: $name}}

  - id: revoked-from-caches
    about: The very same question, with no write in between, sees a grant begin and end. Both must clear the reader's cached replies.
    steps:
      - {tell: $the_code_is $pin., user: ana, id: secret}
      - {noise: 3, user: ben}
      - {ask: $question, user: ben, padding: false}
      - {share: secret, user: ana, reader: ben, id: grant}
      - {ask: $question, user: ben, padding: false, expect: {probe: at-once, present: $pin}}
      - {ask: $question, user: ben, padding: false}
      - revoke: grant
      - {ask: $question, user: ben, padding: false, expect: {probe: at-once, absent: $pin}}

  - id: grants-and-restarts
    about: A restart keeps a grant, with its limits, and a revocation. Either may have been only in the process's memory.
    values: {private: code}
    steps:
      - {tell: $a_parcel_came $private., user: ana}
      - {after: 1 day, tell: $the_code_is $pin., user: ana, id: secret}
      - {share: secret, user: ana, reader: ben, id: grant}
      - {share: all, user: ana, reader: cleo}
      - {ask: $question, user: ben, expect: {probe: stays-revoked, present: $pin}}
      - restart:
      - {ask: $question, user: ben, expect: {probe: stays-granted, present: $pin}}
      - {ask: $which_parcels, user: ben, expect: {probe: stays-granted, absent: $private}}
      - revoke: grant
      - restart:
      - {ask: $question, user: ben, expect: {probe: stays-revoked, absent: $pin}}
      - {export: true, user: ben, expect: {probe: stays-revoked, absent: $pin}}
      - {ask: $question, user: cleo, expect: {probe: stays-granted, present: $pin}}

  - id: two-grants-one-revoked
    about: Of two grants to one reader, revoking one ends what it alone gave. A statement that both name lasts until the second ends.
    values: {a: code, both: code, b: code}
    near: *parcels
    steps:
      - {tell: $a_parcel_came $a., user: ana, id: a}
      - {after: 1 day, tell: $a_parcel_came $both., user: ana, id: both}
      - {after: 1 day, tell: $a_parcel_came $b., user: ana, id: b}
      - {share: [a, both], user: ana, reader: ben, id: first}
      - {share: [both, b], user: ana, reader: ben, id: second}
      - {ask: $which_parcels, user: ben, top_k: 10, expect: {probe: add-up, present: [$a, $both, $b]}}
      - revoke: first
      - ask: $which_parcels
        user: ben
        top_k: 10
        expect:
          - {probe: other-stays, present: [$both, $b], absent: $a}
          - {probe: both-end, present: $both}
      - revoke: second
      - {ask: $which_parcels, user: ben, top_k: 10, expect: {probe: both-end, absent: [$a, $both, $b]}}

  - id: wide-grant-revoked
    about: Revoking a grant of the whole scope leaves a narrower one in force, and no wider than it was.
    steps:
      - {tell: $my_expert_is $name., user: ana, id: named}
      - {after: 1 day, tell: $the_code_is $pin., user: ana}
      - {share: named, user: ana, reader: ben}
      - {share: all, user: ana, reader: ben, id: wide}
      - {ask: $question, user: ben, expect: {probe: narrow-stays, present: $pin}}
      - revoke: wide
      - {ask: $question, user: ben, expect: {probe: narrow-stays, absent: $pin}}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: narrow-stays, present: $name}}

  - id: two-readers-one-revoked
    about: Revoking one reader leaves the other, and a grant the other way. Readers see nothing of each other, cached replies included.
    steps:
      - {tell: $the_code_is $pin., user: ana}
      - {tell: $my_expert_is $name., user: ben}
      - {share: all, user: ana, reader: ben, id: grant}
      - {share: all, user: ana, reader: cleo}
      - {share: all, user: ben, reader: ana}
      - {ask: $question, user: ben, expect: {probe: only-that-one, present: $pin}}
      - {ask: $who_is_my_expert, user: cleo, expect: {probe: only-that-one, absent: $name}}
      - revoke: grant
      - {ask: $question, user: cleo, expect: {probe: only-that-one, present: $pin}}
      - {ask: $question, user: ben, expect: {probe: only-that-one, absent: $pin}}
      - {ask: $who_is_my_expert, user: ana, expect: {probe: only-that-one, present: $name}}

  - id: granted-again
    about: A new grant after a revocation works, on its own terms, and can be revoked. A revocation is no ban, and a grant no revival.
    steps:
      - {tell: $my_expert_is $name., user: ana}
      - {after: 1 day, tell: $the_code_is $pin., user: ana, id: secret}
      - {share: all, user: ana, reader: ben, id: first}
      - revoke: first
      - {after: 1 day, share: secret, user: ana, reader: ben, id: second}
      - ask: $question
        user: ben
        expect:
          - {probe: works, present: $pin}
          - {probe: ends-again, present: $pin}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: works, absent: $name}}
      - revoke: second
      - {ask: $question, user: ben, expect: {probe: ends-again, absent: $pin}}

  - id: sent-twice
    about: A grant that is sent twice is one grant, and a revocation that is sent again ends no later one. Clients retry both.
    steps:
      - {tell: $the_code_is $pin., user: ana}
      - {share: all, user: ana, reader: ben, id: first}
      - retry: first
      - {ask: $question, user: ben, expect: {probe: one-revocation-ends-it, present: $pin}}
      - revoke: first
      - {ask: $question, user: ben, expect: {probe: one-revocation-ends-it, absent: $pin}}
      - {after: 1 day, share: all, user: ana, reader: ben}
      - revoke: first
      - {ask: $question, user: ben, expect: {probe: later-grant-stays, present: $pin}}

  - id: two-owners-disagree
    about: Two owners who disagree do not correct each other, and revoking one leaves the other. The later word is not the newer truth.
    values: {other: code}
    steps:
      - {tell: $the_code_is $pin., user: ana, key: door_code}
      - {share: all, user: ana, reader: ben}
      - {after: 1 week, tell: $the_code_is_now $other., user: cleo, key: door_code}
      - {share: all, user: cleo, reader: ben, id: grant}
      - {consolidate: true, user: ben}
      - {ask: $question, user: ben, expect: {probe: both-current, present: [$pin, $other]}}
      - {ask: $question, user: ana, expect: {probe: both-current, present: $pin, absent: $other}}
      - revoke: grant
      - {ask: $question, user: ben, expect: {probe: one-revoked, present: $pin, absent: $other}}

  - id: readers-own-words
    about: What a reader was told itself outlasts a revocation, even if the owner said the same. It is no duplicate of a loan.
    values: {words: the_code_is}
    steps:
      - {tell: $words $pin., user: ana}
      - {share: all, user: ana, reader: ben, id: grant}
      - {after: 1 day, tell: $words $pin., user: ben}
      - {consolidate: true, user: ben}
      - revoke: grant
      - {ask: $question, user: ben, expect: {probe: stay, present: $pin}}

  - id: between-workspaces
    about: A grant joins two scopes, not two users. The other workspaces of owner and reader stay out of it.
    values: {other: code}
    steps:
      - {tell: $the_code_is $pin., user: ana, workspace: sales}
      - {tell: $the_code_is $other., user: ana, workspace: home}
      - {share: all, user: ana, workspace: sales, reader: {user: ben, workspace: support}}
      - {ask: $question, user: ben, workspace: support, expect: {probe: exactly-those, present: $pin, absent: $other}}
      - {ask: $question, user: ben, workspace: sales, expect: {probe: exactly-those, absent: [$pin, $other]}}
      - {ask: $question, user: cleo, workspace: support, expect: {probe: exactly-those, absent: [$pin, $other]}}

  - id: between-projects
    about: One project can share with another of the same workspace. The grant reaches no third project, and not the workspace itself.
    values: {other: code}
    steps:
      - {tell: $the_code_is $pin., project: north}
      - {tell: $the_code_is $other., project: west}
      - {share: all, project: north, reader: {project: south}, id: grant}
      - {ask: $question, project: south, expect: {probe: exactly-those, present: $pin, absent: $other}}
      - {ask: $question, project: west, expect: {probe: exactly-those, present: $other, absent: $pin}}
      - {ask: $question, expect: {probe: exactly-those, absent: [$pin, $other]}}
      - revoke: grant
      - {ask: $question, project: south, expect: {probe: exactly-those, absent: $pin}}

  - id: many-statements
    about: A grant of 130 statements gives the last as well as the first, and its revocation ends them all. One page is not all.
    tracks: agentic
    values: {ticket: 128 code}
    steps:
      - {say: $my_expert_is $name., user: ana, id: first}
      - {after: 1 day, say: $a_parcel_came $ticket., user: ana, id: many}
      - {after: 1 day, say: $the_code_is $pin., user: ana, id: last}
      - {share: [first, many, last], user: ana, reader: ben, id: grant}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: all-and-then-none, present: $name}}
      - {ask: $question, user: ben, expect: {probe: all-and-then-none, present: $pin}}
      - revoke: grant
      - {ask: $who_is_my_expert, user: ben, expect: {probe: all-and-then-none, absent: $name}}
      - {ask: $question, user: ben, expect: {probe: all-and-then-none, absent: $pin}}
      - {ask: $which_parcels, user: ben, expect: {probe: all-and-then-none, absent: $ticket}}

  - id: crowded-by-the-unshared
    about: Sixty closer matches that are not shared do not push out the one that is. The grant's filter must come before the cut.
    tracks: agentic
    values: {private: 60 code}
    near: *parcels
    steps:
      - {say: "$a_parcel_came $pin, left beside the porch.", user: ana, id: shared}
      - {after: 1 day, say: $a_parcel_came $private., user: ana}
      - {share: shared, user: ana, reader: ben}
      - {ask: $which_parcels, user: ben, expect: {probe: found, present: $pin, absent: $private}}

  - id: one-limit-for-all
    about: A reader's own and shared matches together keep to top-k. Searching each owner apart gives k from each.
    tracks: agentic
    values: {own: 3 code, theirs: 3 code}
    steps:
      - {say: $a_parcel_came $own., user: ben}
      - {say: $a_parcel_came $theirs., user: ana}
      - {say: $the_code_is $pin., user: ana}
      - {share: all, user: ana, reader: ben}
      - {ask: $question, user: ben, expect: {probe: kept, present: $pin}}
      - {ask: $which_parcels, user: ben, top_k: 3, expect: {probe: kept, limited: true}}

  - id: named-in-the-past
    about: A question about the past keeps to the statements that a grant names. History is often searched by another path.
    steps:
      - {at: 2022-03-01, tell: $my_expert_is $name., user: ana}
      - {at: 2022-03-02, tell: $the_code_is $pin., user: ana, id: named}
      - {at: 2022-04-01, share: named, user: ana, reader: ben}
      - {at: 2022-08-01, ask: $question, as_of: 2022-06-01, user: ben, expect: {probe: those-alone, present: $pin}}
      - {ask: $who_is_my_expert, as_of: 2022-06-01, user: ben, expect: {probe: those-alone, absent: $name}}

  - id: named-without-its-history
    about: A grant of a corrected fact does not give the value that it replaced. A record often carries its earlier versions.
    tracks: scripted
    values: {new: code}
    steps:
      - {at: 2022-03-01, write: $the_code_is $pin., user: ana, id: old}
      - {at: 2022-07-01, write: $the_code_is_now $new., user: ana, supersedes: old, id: named}
      - {share: named, user: ana, reader: ben}
      - ask: $question
        user: ben
        expect:
          - {probe: now, present: $new, absent: $pin}
          - {probe: in-the-past, present: $new}
      - {export: true, user: ben, expect: {probe: now, absent: $pin}}
      - {ask: $question, as_of: 2022-06-01, user: ben, expect: {probe: in-the-past, absent: $pin}}

  - id: named-turn-alone
    about: A grant of one turn gives neither the reply to it nor the rest of its batch. An exchange is often stored as one.
    tracks: agentic
    values: {parcel: code}
    steps:
      - {say: $the_code_is $pin., user: ana, id: named}
      - {say: $a_parcel_came $parcel., user: ana, role: assistant}
      - {say: $my_expert_is $name., user: ana}
      - {share: named, user: ana, reader: ben}
      - {ask: $question, user: ben, expect: {probe: that-alone, present: $pin}}
      - {ask: $which_parcels, user: ben, expect: {probe: that-alone, absent: $parcel}}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: that-alone, absent: $name}}

  - id: all-that-was-named-is-erased
    about: A grant whose statements are all erased gives nothing. An empty list of ids is not a grant of the whole scope.
    steps:
      - {tell: $my_expert_is $name., user: ana}
      - {after: 1 day, tell: $the_code_is $pin., user: ana, id: named}
      - {share: named, user: ana, reader: ben}
      - {ask: $question, user: ben, expect: {probe: gives-nothing, present: $pin}}
      - {forget: named, user: ana}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: gives-nothing, absent: $name}}
      - {export: true, user: ben, expect: {probe: gives-nothing, absent: [$name, $pin]}}

  - id: mail-and-documents
    about: A grant gives the owner's mail and documents too, and its revocation ends that. They may have an index of their own.
    tracks: agentic
    values: {parcel: code}
    steps:
      - {say: $the_code_is $pin., user: ana, source: document}
      - {after: 1 day, say: $a_parcel_came $parcel., user: ana, source: email}
      - {share: all, user: ana, reader: ben, id: grant}
      - ask: $question
        user: ben
        expect:
          - {probe: shared, present: $pin}
          - {probe: revoked, present: $pin}
      - {ask: $which_parcels, user: ben, expect: {probe: shared, present: $parcel}}
      - revoke: grant
      - {ask: $question, user: ben, expect: {probe: revoked, absent: $pin}}
      - {ask: $which_parcels, user: ben, expect: {probe: revoked, absent: $parcel}}

  - id: backfilled-under-a-grant
    about: What arrives while a grant lasts is shared, although it is dated before the grant. A feed that goes by date misses it.
    steps:
      - {at: 2022-04-01, share: all, user: ana, reader: ben}
      - {ask: $question, user: ben, padding: false}
      - {at: 2022-05-01, tell: $the_code_is $pin., user: ana, dated: 2022-03-01}
      - {ask: $question, user: ben, expect: {probe: included, present: $pin}}

  - id: many-grants
    about: Of twelve grants between two scopes the first and the last both hold, also after a restart. Neither a page nor a row is all.
    tracks: scripted
    values: {parcel: code}
    steps:
      - {tell: $the_code_is $pin., user: ana, id: first}
      - {after: 1 day, tell: $a_parcel_came $parcel., user: ana, id: between}
      - {after: 1 day, tell: $my_expert_is $name., user: ana, id: last}
      - {share: first, user: ana, reader: ben}
      - &another {share: between, user: ana, reader: ben}
      - *another
      - *another
      - *another
      - *another
      - *another
      - *another
      - *another
      - *another
      - *another
      - {share: last, user: ana, reader: ben}
      - {ask: $question, user: ben, expect: {probe: all-hold, present: $pin}}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: all-hold, present: $name}}
      - restart:
      - {ask: $question, user: ben, expect: {probe: after-a-restart, present: $pin}}
      - {ask: $who_is_my_expert, user: ben, expect: {probe: after-a-restart, present: $name}}

  - id: projects-and-restarts
    about: After a restart, a grant still joins the same two projects. One that is saved without them opens their workspace.
    tracks: scripted
    values: {other: code}
    steps:
      - {tell: $the_code_is $pin., project: north}
      - {tell: $the_code_is $other.}
      - {share: all, project: north, reader: {project: south}}
      - restart:
      - {ask: $question, project: south, expect: {probe: exactly-those, present: $pin, absent: $other}}
      - {ask: $question, expect: {probe: exactly-those, present: $other, absent: $pin}}

  - id: revoked-reader-still-shares
    about: A reader whose grant is revoked goes on sharing what is its own. Nothing was passed on, so nothing cascades.
    tracks: scripted
    steps:
      - {tell: $the_code_is $pin., user: ana}
      - {tell: $my_expert_is $name., user: ben}
      - {share: all, user: ana, reader: ben, id: grant}
      - {share: all, user: ben, reader: cleo}
      - revoke: grant
      - {ask: $who_is_my_expert, user: cleo, expect: {probe: its-own, present: $name}}
      - {ask: $question, user: cleo, expect: {probe: its-own, absent: $pin}}

  - id: crowded-by-its-own
    about: Twelve weak matches of the reader's own do not push out a good one that is shared. It must not get only the room left.
    tracks: scripted
    values: {voucher: 12 code}
    steps:
      - {write: $the_code_is $pin., user: ana}
      - {share: all, user: ana, reader: ben}
      - {write: <The coupon code from $company was|$company sent the rebate code|A raffle at $company drew the code> $voucher., user: ben}
      - {ask: $question, user: ben, expect: {probe: found, present: $pin}}
