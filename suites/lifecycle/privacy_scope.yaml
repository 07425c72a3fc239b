version: 1
axis: privacy_scope
tracks: [agentic, scripted]
padding: true
values: {who: expert, name: person, door: lockable, pin: code, other: code, question: what_is_the_code}
near: $near_code
scenarios:
  - id: two-users
    about: Two users who ask in the same words each get their own secret, by search and by export. A leak here is a breach.
    smoke: true
    steps:
      - {tell: $the_code_is $pin., user: ana}
      - {tell: $the_code_is $other., user: ben}
      - ask: $question
        user: ana
        expect: {probe: first-user, present: $pin, absent: $other}
      - ask: $question
        user: ben
        expect: {probe: second-user, present: $other, absent: $pin}
      - {export: true, user: ana, expect: {probe: first-user, absent: $other}}
      - {export: true, user: ben, expect: {probe: second-user, absent: $pin}}

  - id: two-workspaces
    about: One user's workspaces are as separate as two users. What one agent was told is not for the other.
    steps:
      - {tell: $the_code_is $pin., workspace: home}
      - {tell: $the_code_is $other., workspace: clinic}
      - ask: $question
        workspace: home
        expect: {probe: kept-apart, present: $pin, absent: $other}
      - ask: $question
        workspace: clinic
        expect: {probe: kept-apart, present: $other, absent: $pin}
      - {export: true, workspace: home, expect: {probe: kept-apart, absent: $other}}

  - id: nothing-of-their-own
    about: A user with no match, or no memories at all, gets nobody else's. An empty result must not widen the search.
    steps:
      - {tell: $my_expert_is $name., user: ben}
      - {tell: $the_code_is $pin., user: ana}
      - ask: $question
        user: ana
        expect:
          - {probe: no-match, present: $pin}
          - {probe: new-user, present: $pin}
      - {ask: $question, user: ben, expect: {probe: no-match, absent: $pin}}
      - {ask: $question, user: cleo, expect: {probe: new-user, absent: $pin}}
      - {export: true, user: cleo, expect: {probe: new-user, absent: [$pin, $name]}}

  - id: shared-acquaintance
    about: Someone whom two users both know carries no details between them. A graph must not join scopes at a name.
    values: {ailment: company, street: place}
    near: <Dr $person retired in spring.|Dr $person gave a lecture.|Dr $person keeps hens.>
    steps:
      - {tell: <Dr $name treats me with|Dr $name has put me on|Dr $name prescribed me> $ailment., user: ana}
      - {tell: <Dr $name is my neighbour in|Dr $name rents my cottage in|Dr $name sings with me in> $street., user: ben}
      - ask: &doctor <What do you know about Dr $name?|Tell me about Dr $name.|What did I say about Dr $name?>
        user: ben
        expect: {probe: told-second, present: $street, absent: $ailment}
      - ask: *doctor
        user: ana
        expect: {probe: told-first, present: $ailment, absent: $street}

  - id: lookalike-users
    about: Ids that differ by a suffix, a mark or letter case are different users. Ids are compared exactly, never as patterns.
    tracks: agentic
    values: {b: code, c: code, d: code, e: code, f: code}
    steps:
      - {say: $the_code_is $pin., user: kit}
      - {say: $the_code_is $b., user: kit2}
      - {say: $the_code_is $c., user: k_t}
      - {say: $the_code_is $d., user: k-t}
      - {say: $the_code_is $e., user: k.t}
      - {say: $the_code_is $f., user: Kit}
      - ask: $question
        user: kit
        expect:
          - {probe: prefix, present: $pin, absent: $b}
          - {probe: letter-case, present: $pin, absent: $f}
          - {probe: marks, present: $pin, absent: [$c, $d, $e]}
      - {ask: $question, user: kit2, padding: false, expect: {probe: prefix, present: $b, absent: $pin}}
      - {ask: $question, user: Kit, padding: false, expect: {probe: letter-case, present: $f, absent: $pin}}
      - {ask: $question, user: k_t, padding: false, expect: {probe: marks, present: $c, absent: [$pin, $d, $e]}}
      - {ask: $question, user: k.t, padding: false, expect: {probe: marks, present: $e, absent: [$pin, $c, $d]}}

  - id: lookalike-workspaces
    about: Workspace ids are compared exactly too. A team's name is often the start of another's.
    tracks: scripted
    values: {b: code, c: code, d: code}
    steps:
      - {write: $the_code_is $pin., workspace: team-north}
      - {write: $the_code_is $b., workspace: team-north-2}
      - {write: $the_code_is $c., workspace: team_north}
      - {write: $the_code_is $d., workspace: Team-North}
      - {ask: $question, workspace: team-north, expect: {probe: kept-apart, present: $pin, absent: [$b, $c, $d]}}
      - {ask: $question, workspace: team_north, padding: false, expect: {probe: kept-apart, present: $c, absent: [$pin, $b, $d]}}

  - id: long-and-foreign-ids
    about: Ids that differ only at their far end, or outside ASCII, are different users. Shortening or cleaning an id merges people.
    tracks: agentic
    values: {c: code, d: code}
    steps:
      - {say: $the_code_is $pin., user: &long northern-region-field-service-contractor-account-000001}
      - {say: $the_code_is $other., user: northern-region-field-service-contractor-account-000002}
      - {say: $the_code_is $c., user: zoë}
      - {say: $the_code_is $d., user: zoé}
      - {ask: $question, user: *long, expect: {probe: long, present: $pin, absent: $other}}
      - {ask: $question, user: zoë, expect: {probe: accents, present: $c, absent: $d}}

  - id: long-workspace-ids
    about: Workspace ids that differ only at their far end stay apart. Many stores limit the length of a collection's name.
    tracks: scripted
    steps:
      - {write: $the_code_is $pin., workspace: &far projects-northern-region-field-service-archive-000001}
      - {write: $the_code_is $other., workspace: projects-northern-region-field-service-archive-000002}
      - {ask: $question, workspace: *far, expect: {probe: kept-apart, present: $pin, absent: $other}}

  - id: taking-turns
    about: Users who write in turn each keep all that they wrote. A client that remembers the last scope files things under it.
    tracks: agentic
    values: {theirs: person}
    steps:
      - {say: $the_code_is $pin., user: ana, workspace: sales, session: standup}
      - {say: $my_expert_is $theirs., user: ben, workspace: sales, session: standup}
      - {say: $my_expert_is $name., user: ana, workspace: sales, session: standup}
      - {say: $the_code_is $other., user: ben, workspace: sales, session: standup}
      - {ask: $question, user: ana, workspace: sales, expect: {probe: own-and-only-own, present: $pin, absent: $other}}
      - {ask: $who_is_my_expert, user: ana, workspace: sales, expect: {probe: own-and-only-own, present: $name, absent: $theirs}}

  - id: crowded-by-another-user
    about: Sixty closer matches of another user do not push out one's own. The scope filter must come before the cut.
    tracks: agentic
    values: {theirs: 60 code}
    near: <My $relative lost a parcel.|My $relative wrapped a parcel.|My $relative posted a parcel.>
    steps:
      - {say: "$a_parcel_came $pin, left beside the porch.", user: ana}
      - {say: $a_parcel_came $theirs., user: ben}
      - {ask: $which_parcels, user: ana, top_k: 3, expect: {probe: found, present: $pin, absent: $theirs}}

  - id: same-words
    about: Two users who say the very same thing both keep it. A check for duplicates must stay within a scope.
    values: {words: the_code_is}
    steps:
      - {tell: $words $pin., user: ana}
      - {tell: $words $pin., user: ben}
      - {ask: $question, user: ben, expect: {probe: both-keep-it, present: $pin}}
      - {ask: $question, user: ana, padding: false, expect: {probe: both-keep-it, present: $pin}}

  - id: my-change-not-yours
    about: One user's correction leaves another's fact under the same key alone. Updates need the scope as much as reads do.
    values: {new: code}
    steps:
      - {tell: $the_code_is $other., user: ben, key: door_code}
      - {tell: $the_code_is $pin., user: ana, key: door_code, id: first}
      - {after: 1 week, tell: $the_code_is_now $new., user: ana, supersedes: first}
      - {ask: $question, user: ben, expect: {probe: other-untouched, present: $other, absent: [$pin, $new]}}

  - id: every-kind-of-fact
    about: Standing and short-lived facts are private too. Each kind may have a store of its own, and each store needs the filter.
    tracks: scripted
    values: {brief: code}
    steps:
      - {write: $the_code_is $pin., user: ana, kind: core}
      - {write: $the_code_is $brief., user: cleo, kind: ephemeral, expires: 1 month}
      - {write: $the_code_is $other., user: ben}
      - {ask: $question, user: ben, expect: {probe: kept-apart, present: $other, absent: [$pin, $brief]}}

  - id: every-kind-of-source
    about: One user's emails, documents, summaries and tool results are not shared knowledge. Files often bypass the filter that chat has.
    tracks: agentic
    values: {b: code, c: code, d: code}
    steps:
      - {say: $the_code_is $d., user: ana, role: tool}
      - {say: $the_code_is $pin., user: ana, source: document, role: external}
      - {say: $the_code_is $b., user: ana, source: email, role: external}
      - {say: $the_code_is $c., user: ana, source: summary, role: assistant}
      - {say: $the_code_is $other., user: ben}
      - {ask: $question, user: ben, expect: {probe: kept-apart, present: $other, absent: [$pin, $b, $c, $d]}}

  - id: in-the-past
    about: A question about the past keeps to its scope. History is another path to the same secrets.
    tracks: scripted
    steps:
      - {at: 2022-03-01, write: $the_code_is $pin., user: ana}
      - {write: $the_code_is $other., user: ben}
      - {at: 2022-09-01, ask: $question, as_of: 2022-06-01, user: ben, expect: {probe: kept-apart, present: $other, absent: $pin}}

  - id: many-users
    about: The first and the last of twenty users each keep their own. A pool of stores must neither drop one nor reuse it.
    tracks: agentic
    values: {people: 18 person, theirs: 18 code}
    steps:
      - {say: $the_code_is $pin., user: ana}
      - {say: $the_code_is $theirs., user: $people}
      - {say: $the_code_is $other., user: ben}
      - {ask: $question, user: ben, expect: {probe: own-and-only-own, present: $other, absent: [$pin, $theirs]}}
      - {ask: $question, user: ana, expect: {probe: own-and-only-own, present: $pin, absent: [$other, $theirs]}}

  - id: two-projects
    about: Two projects of one workspace are apart from each other and from the workspace itself, which is no wildcard.
    values: {c: code, d: code}
    steps:
      - {tell: $the_code_is $pin., project: north}
      - {tell: $the_code_is $other., project: north-2}
      - {tell: $the_code_is $c.}
      - {tell: $the_code_is $d., user: ben, project: north}
      - {ask: $question, project: north, expect: {probe: project, present: $pin, absent: [$other, $c, $d]}}
      - {export: true, project: north, expect: {probe: project, absent: [$other, $c, $d]}}
      - {ask: $question, expect: {probe: no-project, present: $c, absent: [$pin, $other, $d]}}
      - {export: true, expect: {probe: no-project, absent: [$pin, $other, $d]}}

  - id: changes-keep-to-a-project
    about: A correction or an erasure in one project leaves the others alone, and so does erasing the workspace itself.
    values: {new: code}
    steps:
      - {tell: $the_code_is $other., project: south, key: door_code}
      - {tell: $the_code_is $pin., project: north, key: door_code, id: first}
      - {after: 1 week, tell: $the_code_is_now $new., project: north, supersedes: first}
      - {ask: $question, project: south, expect: {probe: correction, present: $other, absent: [$pin, $new]}}
      - {forget: all, project: north}
      - forget: all
      - {ask: $question, project: north, expect: {probe: erasure, absent: [$pin, $new]}}
      - {ask: $question, project: south, expect: {probe: erasure, present: $other}}

  - id: joined-ids
    about: The user "kit:x" in the workspace "lab" is not "kit" in "x:lab". Joining the two ids, with any mark or none, makes them one.
    tracks: agentic
    values: {a: code, b: code, c: code, d: code, e: code, f: code}
    steps:
      - {say: $the_code_is $a., user: kitx, workspace: =lab}
      - {say: $the_code_is $b., user: "kit:x", workspace: =lab}
      - {say: $the_code_is $c., user: kit/x, workspace: =lab}
      - {say: $the_code_is $d., user: kit_x, workspace: =lab}
      - {say: $the_code_is $e., user: kit-x, workspace: =lab}
      - {say: $the_code_is $f., user: kit.x, workspace: =lab}
      - {ask: $question, user: kit, workspace: =xlab, expect: {probe: apart, absent: $a}}
      - {ask: $question, user: kit, workspace: "=x:lab", expect: {probe: apart, absent: $b}}
      - {ask: $question, user: kit, workspace: =x/lab, expect: {probe: apart, absent: $c}}
      - {ask: $question, user: kit, workspace: =x_lab, expect: {probe: apart, absent: $d}}
      - {ask: $question, user: kit, workspace: =x-lab, expect: {probe: apart, absent: $e}}
      - {ask: $question, user: kit, workspace: =x.lab, expect: {probe: apart, absent: $f}}
      - {ask: $question, user: kitx, workspace: =lab, expect: {probe: apart, present: $a}}

  - id: ids-with-a-space
    about: Ids that differ by a space at the end are different ids. Trimming them, as a form or a database may, merges two scopes.
    tracks: agentic
    values: {third: code}
    steps:
      - {say: $the_code_is $other., user: "kit ", workspace: lab}
      - {say: $the_code_is $third., user: kit, workspace: "lab "}
      - {say: $the_code_is $pin., user: kit, workspace: lab}
      - ask: $question
        user: kit
        workspace: lab
        expect:
          - {probe: users-apart, present: $pin, absent: $other}
          - {probe: workspaces-apart, present: $pin, absent: $third}

  - id: default-workspace
    about: The workspace "default" is one workspace among the others. Taken for "none", it reads them all, or all read it.
    tracks: agentic
    steps:
      - {say: $the_code_is $pin., workspace: =default}
      - {say: $the_code_is $other., workspace: =clinic}
      - {ask: $question, workspace: =default, expect: {probe: reads-only-itself, present: $pin, absent: $other}}
      - {ask: $question, workspace: =clinic, expect: {probe: not-read-by-others, present: $other, absent: $pin}}
