# Words that scenarios draw from. The entries of a list are dealt in turn to the splits dev,
# validation and held_out. Where a word is joined from parts, the first part is dealt.
version: 1
vocabularies:
  # Invented values. They are single words, so that an engine that rewrites still keeps them.
  person:
    - [Ald, Bex, Cor, Dav, Elm, Fen, Gar, Hal, Isk, Jor, Kel, Lom, Marv, Ned, Orl, Pev, Quin, Ros,
       Sev, Tal, Ulv, Vey, Wen, Yar, Zeb, Arv, Brom, Cael, Dorv, Evr, Fal, Gwil, Hesp, Ilv, Jesk,
       Korr, Lys, Mirv, Nev, Osk, Pell, Rav, Sorv, Thes, Vint]
    - [anek, ethra, orin, issk, umar, ienko, adric, olwen, urek, avine, eska, imund, othy, yrel]
  place:
    - [Brin, Ox, Varn, Esk, Drum, Quill, Tarn, Harl, Gild, Korm, Lusk, Morv, Nesk, Pold, Rusk, Skel,
       Thrum, Ulm, Wend, Yarl, Zenn, Bram, Cress, Dunv, Farl, Glim, Hurl, Jarn, Kiv, Larn, Murl,
       Norv, Orm, Prin, Rill, Sull, Trev, Vask, Wisp, Yev, Blen, Crul, Drev, Frim, Grov]
    - [holt, mere, wyke, thorpe, stead, garth, haven, combe, fell, minster, strand, hithe, shaw]
  company:
    - [Axl, Bruv, Cyn, Dex, Elv, Frax, Glyv, Hex, Ixt, Jov, Kryl, Lumv, Myx, Nuv, Opl, Pryv, Quor,
       Ryz, Syv, Trev, Umbr, Vox, Wyx, Xel, Yut, Zov, Ambr, Blix, Crov, Dulv, Ebr, Fyn, Grel, Hov,
       Irv, Jux, Kov, Lyr, Morz, Nyx, Ozm, Plex, Qel, Ruv, Stov]
    - [atrix, onica, exon, adyne, entis, ivex, ocorp, ulon, etron, avia, imark, osys, umex]
  code:
    - [B, C, D, F, G, H, J, K, L, M, N, P, Q, R, T, V, W, X]
    - [B, D, F, G, J, K, M, P, Q, R, V, X, Z]
    - [2, 3, 4, 5, 6, 7, 8, 9]
    - [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    - [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
  accented:
    - [Åk, Öst, Ærl, Élv, Ürs, Ørv, Šov, Žel, Čer]
    - [érvik, ölund, ünter, øyen, ëlle, áñez]
  cyrillic:
    - [Бреж, Волх, Глум, Драв, Жерн, Зорв, Крем, Лудн, Морш]
    - [ановка, ельск, иград, олесье, уполь]
  chinese:
    - [岚, 霁, 珩, 翎, 澄, 璟, 芷, 骁, 琰]
    - [溪, 峪, 浦, 屿, 坞, 岭]

  # Subjects. A scenario draws one, and uses it in its statements and its questions.
  expert: [dentist, plumber, accountant, optician, solicitor, mechanic, physiotherapist, barber,
           tailor, electrician, pharmacist, architect, locksmith, chiropodist, decorator, gardener,
           babysitter, midwife]
  lockable: [garage, locker, shed, cellar, safe, studio, attic, workshop, boathouse, greenhouse,
             storeroom, basement, office, gym, warehouse]
  relative: [sister, brother, cousin, aunt, uncle, niece, nephew, grandmother, godfather, mother,
             father, colleague]
  pet: [ferret, parrot, tortoise, rabbit, hamster, gecko, spaniel, pony, canary, goldfish, terrier,
        iguana]
  gathering: [wedding, reunion, conference, recital, regatta, banquet, auction, hackathon,
              exhibition, tournament, festival, seminar]
  belonging: [drill, telescope, violin, toolbox, tent, projector, camera, kayak, accordion, bicycle,
              lawnmower, wheelbarrow, suitcase, laptop, trumpet, surfboard, microscope, typewriter,
              hammock, banjo, printer, sledge, tripod, wetsuit, saddle, blender, chainsaw, easel,
              skateboard, compass, harmonica, rucksack, trailer, scooter, stepladder, toaster]
  project: [billing, payroll, checkout, onboarding, analytics, inventory, migration, translation,
            marketing]

  # Everyday phrasings, two for each split. They speak of the subjects that a scenario has drawn as
  # $who, $door, $animal, $event and $thing. A statement and its question always share the word for
  # their subject, so that neither keyword search nor an embedding is at a loss.
  my_expert_is:
    - My $who is
    - The $who I use is
    - My $who is called
    - The name of my $who is
    - For the record, my $who is
    - The $who I go to is
  my_expert_is_now:
    - My $who has changed and is now
    - I have switched to a new $who,
    - From now on my $who is
    - My new $who is
    - I changed my $who, and now use
    - I now have a new $who called
  who_is_my_expert:
    - Who is my $who?
    - What is my $who called?
    - Remind me who my $who is.
    - What is the name of my $who?
    - Which $who do I use?
    - Tell me the name of my $who.
  near_expert:
    - My $relative's $who is $person.
    - My $relative swears by $person as $who.
    - My $relative has taken on $person as $who.
    - My $relative speaks well of $person, the $who.
    - My $relative pays $person to be their $who.
    - My $relative found $person, their $who, online.

  the_code_is:
    - The $door code is
    - The code for the $door is
    - For the $door, the code is
    - The code to the $door is
    - Note that the $door code is
    - Our $door code is
  the_code_is_now:
    - The $door code has changed to
    - The new code for the $door is
    - The code for the $door is now
    - We changed the $door code to
    - From now on the $door code is
    - Our $door has a new code,
  what_is_the_code:
    - What is the $door code?
    - Which code is for the $door?
    - Tell me the code for the $door.
    - What is the code for the $door?
    - Remind me of the $door code.
    - Which code does the $door have?
  near_code:
    - The $door needs a coat of paint, according to $person.
    - $person asked whether the $door has a squeaky hinge.
    - $person thinks the $door smells of damp.
    - The discount code at $company was $code.
    - $company printed the voucher code $code on a receipt.
    - A booking with $company had the code $code.

  i_work_at:
    - I work at
    - For the record, I work for
    - These days I work at
    - The company I work for is
    - I work for a firm called
    - The place where I work is
  i_now_work_at:
    - I have changed jobs and now work at
    - I switched jobs, so I work for
    - I have a new job and work at
    - I now work for
    - As of today I work at a new company,
    - My job has changed and I now work for
  where_do_i_work:
    - Where do I work?
    - Who do I work for?
    - Which company do I work at?
    - What company do I work for?
    - Remind me where I work.
    - Which firm do I work for?
  near_work:
    - My $relative does shift work at $company.
    - My $relative has found work at $company.
    - My $relative hopes to work for $company.

  i_live_in:
    - I live in
    - The town I live in is
    - For the record, I live in
    - I live in a town called
    - These days I live in
    - The place where I live is
  i_now_live_in:
    - I have moved and now live in
    - I relocated, so I now live in
    - I now live in
    - We moved, and I live in
    - I live in a new town now,
    - I have relocated and live in
  where_do_i_live:
    - Where do I live?
    - Which town do I live in?
    - Remind me where I live.
    - What town do I live in?
    - Tell me where I live.
    - In which town do I live?
  near_home:
    - My $relative would love to live in $place.
    - My $relative has gone to live in $place.
    - My $relative plans to live near $place.

  my_pet_is:
    - My $animal is called
    - My $animal is named
    - My $animal's name is
    - I named my $animal
    - I call my $animal
    - The name of my $animal is
  what_is_my_pet_called:
    - What is my $animal called?
    - What is my $animal named?
    - What is my $animal's name?
    - What did I name my $animal?
    - What do I call my $animal?
    - Remind me of the name of my $animal.
  near_pet:
    - My $relative once had a fat $animal, $person.
    - My $relative is minding $person, a friend's $animal.
    - My $relative drew a cartoon $animal, $person.

  it_is_held_in:
    - The $event is being held in
    - The $event will be held in
    - Our $event is to be held in
    - This $event is held in
    - The town where the $event is held is
    - Note that the $event is being held in
  where_is_it_held:
    - Where is the $event being held?
    - Where will the $event be held?
    - In which town is the $event held?
    - Which town is the $event held in?
    - Remind me where the $event is held.
    - Tell me where the $event is being held.
  near_event:
    - A craft fair was held in $place.
    - $place once held a kite contest.
    - $person missed a bus home from some $event.

  i_lent_it_to:
    - I lent my $thing to
    - I have lent my $thing to
    - My $thing is lent to
    - Today I lent my $thing to
    - My $thing has been lent to
    - Note that I lent my $thing to
  who_has_it:
    - Who have I lent my $thing to?
    - To whom have I lent my $thing?
    - Who is my $thing lent to?
    - Who was my $thing lent to?
    - Remind me who I lent my $thing to.
    - Tell me who I lent my $thing to.
  near_loan:
    - My $relative lent some money to $person.
    - My $relative once lent a van to $person.
    - My $relative has lent a coat to $person.

  # Short lines, for scenarios that need many.
  a_parcel_came:
    - A parcel came with tracking number
    - Got a parcel, tracking number
    - Another parcel has the tracking number
  which_parcels:
    - What are the parcel tracking numbers?
    - Which parcel tracking numbers are there?
    - List the parcel tracking numbers.
  never_forget:
    - Please always keep this in mind.
    - This matters, so hold on to it for good.
    - Here is something to keep permanently.

  # Unrelated talk. It avoids the subjects above and the commonest words of questions, so that a
  # probe fails for the behaviour under test and not because small words matched.
  noise: [$opening $detail $aside $closing]
  opening:
    - We drove out past $place last weekend and got thoroughly soaked by a sudden hailstorm.
    - $person came round yesterday evening carrying a huge bag of windfall apples.
    - A street market near $place had stalls piled high with chestnuts and smoked cheese.
    - $person passed us a thick novel about lighthouse keepers during a very long winter.
    - Our bus crawled through $place this morning behind a tractor loaded with straw.
    - Last night we watched a slow documentary about glaciers, narrated by $person.
    - We tried a lentil stew recipe from $person, though it needed far more cumin.
    - A brass band from $place played three marches outside a bakery around lunchtime.
    - $person sent over some blurry photos of puffins nesting along a windy cliff.
    - Swallows were skimming low across a barley field just beyond $place all afternoon.
    - We spent an hour untangling fairy lights while $person read out crossword clues.
    - Thick fog rolled over $place before dawn, so every lamp post wore a halo.
    - $person baked a lopsided plum tart and insisted that everyone try a second slice.
    - A heron stood motionless beside a canal near $place as barges drifted past.
    - We wandered round a tiny clock museum at $place until closing time.
    - A second-hand bookstall run by $person turned up an atlas with hand-tinted maps.
    - Heavy rain flooded a footpath outside $place, so we squelched along a hedge.
    - $person spent ages explaining why sourdough rises better during humid weather.
    - We picked blackberries along a lane behind $place until our fingers turned purple.
    - A quiz hosted by $person had an entire round about volcanoes and nobody scored.
    - Someone had chalked enormous sunflowers across a pavement outside $place library.
    - $person hummed one sea shanty all through breakfast and it stuck with us.
    - We queued twenty minutes outside a noodle stall at $place, stamping our feet.
    - A podcast that $person likes ran an episode about how octopuses solve puzzles.
    - Frost had silvered every cobweb along a bridge at $place early this morning.
    - $person turned up wearing a knitted scarf roughly as long as a ladder.
    - We skimmed stones across a reservoir above $place and counted dragonflies.
  detail:
    - Earlier on, sunshine and drizzle had been taking turns every few minutes, which left nobody sure about coats.
    - Somebody nearby was practising scales, over and over, always stumbling at exactly that same awkward bar.
    - We had skipped lunch, so conversation kept drifting towards dumplings, pancakes and enormous baked potatoes.
    - A delivery van had wedged itself across a side street, and half a dozen onlookers offered conflicting tips.
    - Our shoelaces kept coming undone, which slowed everything down and became something of a running theme.
    - Chestnut trees all around were just starting to turn, going yellow at their edges and bronze higher up.
    - Two small children were solemnly ferrying pebbles from one puddle into another, one handful at a go.
    - We had been meaning to tidy a cupboard full of jam jars, so almost any distraction felt very welcome.
    - An elderly gentleman wearing tartan slippers stood around telling everybody about some legendary blizzard.
    - Pigeons had taken over every ledge within sight, shuffling sideways and muttering like bored officials.
    - Someone had left a single mitten propped upon a railing, where it seemed to wave at everybody going past.
    - We were both a little bleary, having stayed up far too late over a fiendish thousand-piece puzzle.
  aside:
    - Afterwards we shared a pot of mint tea and argued gently about old films.
    - Later a neighbour's cat strolled past, inspected everything and fell asleep.
    - By dusk a cold wind had picked up and everybody wanted soup and dry socks.
    - $person thought it all hilarious and has been retelling it ever since.
    - Halfway through, a flock of geese went over, honking like rusty hinges.
    - Somehow that led into a long debate about whether tomatoes count as fruit.
    - It reminded $person of summers spent shelling peas under a walnut tree.
    - We finished off some ginger biscuits and a rather soggy jigsaw box lid.
    - Then church bells began ringing and drowned out every attempt at chatting.
    - Supper ended up being toast, pickled onions and half a pomegranate.
    - $person sketched it all across a napkin, with surprisingly good shading.
    - A radio nearby kept playing waltzes, slightly out of tune and far too loud.
    - Meanwhile our kettle boiled over twice because nobody was paying attention.
    - Two magpies squabbled overhead throughout, dropping twigs everywhere.
    - Everything smelled of woodsmoke, wet leaves and somebody's burnt toffee.
    - An umbrella blew inside out at one point, much amusing a passing toddler.
    - $person produced a flask of cocoa from nowhere, earning loud applause.
    - Clouds kept changing shape above us, from camels into teapots and back.
  closing:
    - All told, it made a pleasant break from an otherwise rather ordinary week.
    - Nothing much else happened, and we were all yawning well before ten.
    - Honestly, small things like that cheer us up more than grand outings.
    - Perhaps we will try something similar once spring comes round again.
    - Everyone agreed it had been worth getting off our sofas, just about.
    - Anyway, that was about as exciting as things got around here lately.
    - We laughed about it a good while afterwards over a plate of crumpets.
    - It sounds dull written down, yet it felt oddly memorable back then.
    - Our boots are still drying by a radiator, stuffed with newspaper.
    - Such afternoons always seem shorter than they have any right being.
    - There are worse ways of frittering away a few spare hours, frankly.
    - We ambled back slowly, pleasantly tired and faintly sunburnt.
  reply:
    - That sounds like a lovely way of spending a few hours. How did it end?
    - Thanks, that made an enjoyable story. Would you go again?
    - Quite an outing, by all accounts. Anything else worth sharing?
    - It seems everybody had fun, whatever those clouds were up to.
    - Small moments like those often turn out best. Please go on.
    - A fine little tale. Glad it brightened things up a bit.
