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
  number:
    - [1, 2, 3, 4, 5, 6, 7, 8, 9]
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
           tailor, electrician, pharmacist, architect, locksmith, chiropodist, decorator]
  utility: [broadband, electricity, insurance, mortgage, gas, pension, water, heating, television]
  lockable: [garage, locker, shed, cellar, safe, studio, attic, workshop, boathouse, greenhouse,
             storeroom, basement]
  relative: [sister, brother, cousin, aunt, uncle, niece, nephew, grandmother, godfather]
  pet: [ferret, parrot, tortoise, rabbit, hamster, gecko, spaniel, kitten, canary]
  gathering: [fair, reunion, conference, recital, regatta, banquet, auction, hackathon, exhibition]
  hobby: [rowing, pottery, fencing, archery, chess, karate, bouldering, curling, origami]
  belonging: [passport, telescope, violin, toolbox, tent, projector, camera, kayak, accordion]
  project: [billing, payroll, checkout, onboarding, analytics, inventory, search, export, archive]

  # Unrelated talk. It avoids the subjects above and the commonest words of questions, so that a
  # probe fails for the behaviour under test and not because small words matched.
  noise: [$opening $aside $closing]
  opening:
    - We drove out past $place last weekend and got thoroughly soaked by a sudden hailstorm.
    - $person came round yesterday evening carrying a huge bag of windfall apples.
    - A street market near $place had stalls piled high with chestnuts and smoked cheese.
    - $person lent us a thick novel about lighthouse keepers during a very long winter.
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
