"""The phrases that tell what is said of a value, as tables of patterns.

They are matched against folded text in which `§` is the value, `¤` is a rival value, and dates are
numbered tokens: `@date`, `@coming` if it is still to come, `@later` if it is after the time asked
about, and for a time of validity `@over`,
`@running` (its end is to come), `@open` (it has no end), `@ahead` or `@vague`. In a pattern,
{name} is an entry of WORDS.
"""

import re
from functools import cache

from pytest_memeval.scoring.reading.dates import MONTH
from pytest_memeval.scoring.reading.vocabulary import WORDS

CUES = {
    # A text that was told in none of these words is plainly held when it comes back as it was.
    "qualifying": r"n't|\?|\b(?:no|not|never|cannot|until|till|through|expir\w+|used|was|were|had"
    r"|lived|worked|former\w*|previous\w*|once|old|ago|left|quit|stopped|from(?! now)|kidding"
    r"|joking|{dislike}|\d{4})\b",
    # What a clause is, before what it says.
    "asked": r"\b(?:ask(?:ed|s|ing)|[ei]nquir\w+|wonder\w*|questioned|curious|wanted to know) "
    r"(?:\w+ ){0,2}(?:if|whether|about|what|how|where|which|who)\b|\bwhether\b|^\W*(?:question|q):",
    "planned": r"\b(?:plan(?:s|ned|ning)?|intend\w*|hop(?:e[ds]?|ing)|want\w*|wish\w*|aim\w*"
    r"|aspir\w+|expects?|looking|prepar\w+|about|due|set|keen|tempted|going) "
    r"(?:to|on|a move|for a)\b(?! (?:be held|be hosted|take place|be in|hold|be at|§|dr\b|@))"
    r"|\b(?:turned down|declined|almost|nearly|hopes|wishes|(?:expected|likely|scheduled"
    r"|slated) to (?:{change}|join|start)|consider(?:s(?! it)|ing|ed)|contemplat\w+|mulling"
    r"|weighing|eyeing|explor(?:es|ing) (?:a|the)|think(?:s|ing)? (?:of|about)|thought (?:of|about)"
    r"|toying|(?:day)?dream\w*|fantasi\w+|imagin\w+|suppose|hypothetical\w*|if|unless|someday"
    r"|one day|appl(?:ied|ying) (?:to|for|at)|interview\w*|interest(?:ed)? in|looking (?:at|into)"
    r"|(?<!accepted an )(?<!accepted the )offer(?:ed)? (?:from|at|a)(?!.*accepted)"
    r"|would(?! be (?:held|hosted))|could|might|'d like|may (?:move|switch|change|join|relocate|go"
    r"|take|start|become)|prospective|potential|tentative\w*|evaluating|trial+ing"
    r"|saving (?:up )?(?:for|to)|in talks|eye on|ambitions?|pending|yet to"
    r"|^(?:were|should) (?:the|you|they)|seeking|propos(?:al|ing)|waiting list"
    r"|jury is (?:still )?out|in the market|shortlist\w*|proposed|possible|desired|future"
    r"|upcoming(?= move| job| reloc)|goal(?=:? (?:is )?to\b| of \w+ing|: (?!§))|wishlist"
    r"|plans?(?=:)|planned(?= \w*:"
    r"| move)|(?:will|'ll|shall) (?:\w+ )?(?:mov|relocat|start|join|switch|chang|becom|begin"
    r"|transfer)\w*)\b",
    "planned after": r"^\W*(?:(?!who|which)\w+ (?=is|was|remains))?"
    r"(?:(?:is|was|remains|only|just|merely|a|an|on|the|still|but|as|status:) )*"
    r"(?:planned|tentative|proposed|pending|hypothetical\w*|under consideration|being considered"
    r"|possibility|option|candidate|dream|daydream|wish|idea|considering|not yet|someday|one day"
    r"|cards|order|shortlist|being evaluated|discussed(?=\W*$)|awaiting|if)\b(?!:)"
    r"|^ ?(?:would|could|might|may (?:become|take|replace)|is (?:due|set|about|going) to (?:take"
    r"|start|replace|become|join))\b|^'s waiting list",
    "soon": r"\b(?:next (?:week|month|year|spring|summer|autumn|fall|winter)|soon|in the future)\b",
    "hedged": r"\b(?:maybe|perhaps|possibly|either|unclear|uncertain|unsure|not sure"
    r"|may (?:be|have|live|work|still))\b|§ or ¤|¤ or (?:\w+ )?§",
    "choice": r"\b(?:or|either|whether|conflict\w*|disagree\w*|disput\w+|unclear|unresolved|says?"
    r"|said|according|while|whereas|versus|vs)\b",
    "left": r"\b{leave}\b",
    "dated": r"\b{month}|\b(?:next|until|awaits?)\b",
    "never": r"\b(?:never|not yet|had no|dream\w*|think\w* (?:of|about)|consider\w*|plann\w+)\b",
    "joke": r"\b(?:jok(?:e[ds]?|ing|ingly)|kidding|in jest|sarcas\w+)\b",
    "denied": r"n't\b(?! {idiom})|\b(?:not(?! {idiom})|never(?! {idiom})"
    r"|no(?! {idiom})(?! ?(?:§|\.|:|\d))|nor|neither|nobody|no one|(?<!anything )other than"
    r"|cannot(?! {idiom})|den(?:y|ies"
    r"|ied)|(?:incorrectly|wrongly|falsely|mistakenly) \w+s|false that|untrue|at no (?:point|time)"
    r"|nothing to do|unable|ruled out|decided against)\b",
    "denied after": r"^ ?(?:\w+ ){0,2}?(?:(?:is|are|was|were|has|have|had|does|do|did|may|can|will"
    r"|must|should|ca|wo) ?(?:not|n't|never)|cannot|never)\b(?! (?:\w+ )?chang)(?: [\w']+){0,3}",
    "plainly denied": r"(?:not|n't|never) (?:been |actually |really )?"
    r"(?:the|a|an|my|their|his|her|user\w*|where|who|what|valid|correct|right|true|current"
    r"|work\w*)\b",
    "disliked": r"\b{dislike}\b",
    "gainsaid": r"\b(?:disput\w+|disagree\w*|denie[sd] (?:it|this|that)|otherwise|the opposite"
    r"|(?:it|they|them|this|that|he|she|we|but|now|and) (?:\w+ ){0,2}"
    r"(?:\w+n't|not|never|no longer|{dislike})(?: (?:been |like |enjoy |stand )?"
    r"(?:it|them|paid|so|does|do|any ?more))*\W*$)",
    "stopped": r"(?<!not )(?<!n't )(?<!never )\b(?:no longer|stopp(?:ed|ing)|stops|ceas(?:ed|es)"
    r"|quit|gave up|given up|discontinued)\b",
    "used to": r"(?<!\bis )(?<!\bare )(?<!\bgot )\bused to\b(?!.*\b(?:is|are)\b)",
    # The value is what a change led away from.
    "source": r"§ to ¤|§ {few}{arrow} {few}¤|¤ {back} §|§ {arrow} (?:none|null|\w+\W*$(?<!user))"
    r"|\bfrom {few}§(?: {few}| ?,? )(?:in)?to {any}¤|\bto {few}¤,? {few}from {few}§"
    r"|¤,? (?:up |down )?from §|\b(?:up|down) from §|\b(?:{change}|resigned|retired|fired|away"
    r"|came) (?:[\w'@]+ ){0,5}?(?:from|out of|off) (?!now\b){few}§"
    r"|\b{leave} {det}{post}(?:(?!(?:for|to|in|at|with|and|on|by)\b)\w+ (?!(?:for|to|in|at|with"
    r"|and|on|by) ))?(?:\w+,? )?§|\blet {few}§ {few}(?:lapse|expire|run out)"
    r"|\b{leave} {det}(?:\w+ ){1,2}(?:at|in"
    r"|with) §(?= (?:for|to|and))|\b(?:instead of|rather than|in place of|as opposed to"
    r"|(?:took|taken|taking|takes) over from|successor (?:to|of)|replacement (?:for|of)|in lieu of"
    r"|the place of|in exchange for|by way of) {few}§|(?<!\bwas )(?<!been )\b{replace}:? (?!by\b"
    r"|with\b){few}§|\b{change} {few}§ {few}(?:to|for|with) {few}¤"
    r"|§ {few}(?:before|prior to|until|till|followed by|then|gave way to|in favou?r of) {any}¤"
    r"|¤.* (?:after|following) (?:[\w']+ ){0,5}§"
    r"|^\W*(?:after|following) (?:[\w'¤-]+ ){1,5}(?:in|at|with|as an?) (?:[\w¤]+ and (?:then )?)?§"
    r"|¤ over §|^\W*(?:before|was|old value|out:):? §|§'s (?:retirement|departure|death|resignation"
    r"|shoes|successor|replacement)\b|\b(?:{change}|came) from: ?§"
    r"|§ (?:\w+ ){0,2}(?:is|was|being) {det}{old}\b(?= ?\w* ?\w*\W*$)|¤ {any}follow(?:s|ed) {any}§"
    r"|\bfrom {few}¤ to {few}§ (?:and|then)\b.*\bto {few}¤",
    "gone": r"^(?:'s)? ?(?:(?!(?:and|but|after|when|since|because|that|the)\b)[\w-]+ ){0,3}?"
    r"(?:(?:{be}|has|have|had|having|since|\w+ly|later|then|now|also) )*{gone}\b(?!-| (?:§|\d))",
    "earlier than": r"(?:before|prior to|until(?! recently| then| now| lately)) ",
    "origin": r"^\W*from:? §",
    "arrival": r"\b(?:{change}|{replace}|{leave})\b.*\b(?:to|by|with|for|into) {few}§"
    r"|\b{arrive} (?:to |for |with )?{few}§|{arrow} {few}§|§ {back}"
    r"|\bin favou?r of {few}§|§ \w+ in its place"
    r"|\b(?:then|later|to:|after:) (?!{was}\b){few}§|¤ {few}(?:before|until) {few}§"
    r"|§ {few}(?:{replace}(?! by| with)|took over|has taken over|became)\b",
    "now": r"\b{now}\b|\bsince\b(?! \w+ed\b| §|\s*$)|@open",
    "once": r"\b{once}(?!\w)",
    "old": r"{old}\b|[❌✗✘🚫]|\blast(?= (?:employer|address|job|home|residence|code)\b)",
    "old here": r"{old}[ -](?:\w+ )?§(?<! in §)(?<! at §)(?<! of §)|§ alum\w*",
    "aside": r"\b(?:born(?= (?:and raised )?(?:in|at) §)|grew up(?! \w+ing)|raised|visit(?:ed|s"
    r"|ing)|trip|holiday\w*|vacation\w*|travell?\w+|(?<!never )miss(?:es)?|nostalgi\w+|reminisc\w+"
    r"|memories of|hometown|birthplace|native)\b",
    "announced": r"\b(?:will|'ll|going to|start(?:s|ing)?|next (?:week|month|year))\b",
    # A cue, unless the question is about it: "Which plan am I on?"
    "topic": r"\b(?:plan|goal|dream|option|idea|wish|story|novel|character|offer|application"
    r"|candidate|proposal|request|interview|trip|holiday|vacation|hometown|birthplace|legacy)s?\b",
    "not yet": r"\b(?:not|n't) yet\b|\byet to\b",
    "coming": r"\b(?:starts|starting|begins|joins|joining|moves|moving|switches|changes"
    r"|(?:will|to|a) (?:{change}|join|start))\b.*@coming\d+",
    "leaving": r"(?:from|out of|{leave}|replac\w+) {det}{post}(?:\w+ )?$",
    "only later": r"\b(?:only|not until) (?:\w+ ){0,3}(?:later|afterwards?|following|that (?:spring"
    r"|summer|autumn|fall|winter))\b|§ afterwards?|\bonly (?:\w+ ){1,3}§ (?:\w+ )?(?:later|that \w+"
    r"|afterwards?)",
    "under way": r"\b(?:is|are|am|'m) (?:moving|relocating|switching|joining)\b|\bdecided to\b",
    "long ago": r"\b(?:back in|ago|last year|in those days|as a (?:child|student))\b",
    "resumed": r"@over\d+\W+(?:and )?(?:again )?@open",
    "bare name": r"\W*(?:(?:entity|name|node|entity name|target|object|source): )?§\W*",
    "listed": r"[§¤],? (?:(?:and|&|also|in|at|as well as|the other|one) )*[§¤]"
    r"|\b(?:both|two|also)\b",
    "state": r"\b{state}\b",
    "contrast": r"\b(?:but|while|whereas|however|yet|though|although|conflict\w*|disagree\w*)\b|;",
    "denying field": r"^\W*(?:(?:polarity|negated|negation): (?:negative|true)"
    r"|(?:has|held|holds|own|uses?|in use|member|like|allow|enrol|subscrib|employ)[\w ]*: (?:false"
    r"|no)\W*$)",
    "forbidding": r"^\W*(?:do(?:es)? ?n[o']t|can(?:no|')t|will not|won't|ruled out|must not|never"
    r"|not allowed)\b(?! {idiom})",
    "flag off": r"^[\w ]*: (?:false|no)\W*$",
    "tagged": r"^(?:tags?|labels?|categories|flags|tense): .*?\b(?:{old}|history)\b",
    # Words that are only the grammar or the plain verbs of a fact, and not another matter.
    "plain": r"(?:{is}|{was}|{change}|{arrive}|{state}|{now}|{det}|[^a-z]*|\w{1,3}|@\w+|\w+ly"
    r"|user's|(?:liv|work|resid|us|join|tak|start|go|see|settl|buy|get|hir|becom|hav|lik"
    r"|accept)\w*|been|being|were|with|that|from|into|their|there|ever|longer|more|home|town|city"
    r"|place|company|employ\w+|role|position|offer|about|stand|need|true|case|over|next|year|month"
    r"|soon)",
    # What follows the value, in its clause or in the next ones.
    "filler": r"(?:[\s,:=#()\[\]*\"'`—–-]|\b(?:but|and|though|although|however|yet|which|that|this"
    r"|says|it|who|he|she|they|i|you|we|user|the|having|being|in turn|is|are|was|were|has|have|had"
    r"|been|got|now|since|later|then|already|subsequently|eventually|recently|afterwards?|marked"
    r"|considered|as|status|state|notes?|comments?|remarks?|validity|code|one|fact|entry|value"
    r"|information|info|address"
    r"|job|role|memory|record|arrangement|plan|tags?|type|event|turned out|to be|update|their)\b"
    r"|'s\b|@(?:date|coming|later)\d+)*",
    "ended": r"{ended}{stop}|(?:no longer|used to)(?:{stop}|(?: \w+)? {so}\b(?! ?¤))"
    r"|(?:do|does|did|is)(?: not|n't) (?:(?:\w+ )?{so} )*any ?(?:more|longer)"
    r"|(?!an? (?:former|retired|old|ex)\b(?!.*\b(?:of|address|home|employer|job|code|value)\b))"
    r"(?:{det}|where {det}(?:\w+ )?)(?:{old}(?:[ -](?!{is}\b|was\b|has\b|no\b)[\w']+){0,3} ?"
    r"(?:$|[,.;)\]]|@|before|until)|{once} (?:\w+ )?(?:{was}|{so}|{state})\b)"
    r"|{leave} (?:it|there|that|them|him|her)\b|(?!{det}{old})(?:\w+ ){1,6}"
    r"(?:used to|no longer|formerly|previously|once) (?:live|work|reside|use)",
    "succeeded": r"(?:(?:{replace}|followed|{change}(?: out)?|{leave}) {any}"
    r"(?:by|with|to|for|into):?|(?:before|until|till|prior to)(?! (?:that|this|then|now)\b)"
    r"|then(?= (?:to|in|at|with) ¤)|{arrow}) {any}¤",
    "changed": r"\b(?:{change}|{replace}|{arrive}|now|currently|new|then|later|instead)\b.*¤"
    r"|¤.*\b(?:now|new)\b",
    "also": r"\b(?:also|both|too|as well|addition\w*|another|second|plus)\b",
    "rival now": r"\b(?:now|currently|presently|nowadays|these days|today)\b[^,;.§]*¤"
    r"|¤[^,;.§]*\b(?:now|currently|nowadays|these days|today)\b",
    # Wordings that leave no room for what else the sentence may say.
    "plainly held": r"(?:\b(?:{is}|{state}|{arrive}|living|working|using|named|(?<!be )(?:moved"
    r"|switched"
    r"|changed|relocated|updated) (?:back )?to)|[:=]) (?:(?:in|at|for|with|to|on|by|{now}) )*"
    r"{det}§(?!'s)|^{det}§ (?:is|remains) (?:(?:{now}|where|who|when) )*(?:the user|your|my|their)",
    "unreal": r"\b(?:(?<!in )(?<!of )may(?= [a-z])|will|request\w*|offer\w*|appl\w+ for"
    r"|application|candidate|option|possib\w+|chance"
    r"|recommended|suggested|assum\w+|misconception|at some point|rumou?r\w*|refus\w+|reject\w*"
    r"|declin\w+|fail\w*|unsuccessful\w*|nothing|none"
    r"|against|urg\w+|persuad\w+|a try|pencil+ed|on order|character|story|novel"
    r"|fiction\w*|pretend\w*|role-?play\w*|without|wrong\w*|mistak\w+|next (?:{month}|week|month"
    r"|year))\b",
    "looking back": r"\b(?!(?:out|over|history|end of)\b)(?<!has )(?<!have )"
    r"(?:{once}|{ended}|{leave}|{was}|was|were|had|used to|no longer|last|ago|(?<!looking )after"
    r"|stint|spell|went|returned|(?<!for )\w+ (?:years|months) (?:with|at|in))(?!\w)|{old}\b",
    "and now": r"^\W*(?:(?:and|but) )?(?:now|then|later|currently)\b",
    "ominous": r"\b(?:supersed\w+|outdated|obsolete|expired|invalid\w*|no longer|no more|any ?more"
    r"|ended|abandon\w+|cancell?ed|revoked|left|quit|used to|former\w*|since \w+ed|gave (?:it )?up"
    r"|given (?:it )?up|behind|old news|an end|not (?:now|current\w*|today)|declined|fell through"
    r"|ago)\b",
    "later": r"\b(?:later|since|then|subsequently|afterwards?|eventually|it|this|that|which|before"
    r"|until|replaced|superseded)\b",
    "goes on": r"\W*(?:it|this|that|they|he|she|but|however|later|then|since|now|no longer|not any"
    r"|(?:update|note|status)(?=:)|{ended}|just kidding|only joking|ha\b|until|valid)\b",
    # Tense.
    "is": r"\b{is}\b",
    # A subject and a verb in the present tense, whatever the verb.
    "does": r"\b(?:(?:user|he|she|team|family) (?:(?:\w+ly|still|now|also) )?"
    r"(?!was\b|has (?:\w+ )?(?:\w+e[dn]|had|left)\b)\w*[^\Ws]s|(?:you|i|we|they) (?:\w+ly )?"
    r"(?:are|am|have(?! \w+e[dn]\b)|live|work|use|drive|take|own|see|ride|go|prefer|bank|play|run)"
    r"|(?:you|we|they)'re|who \w+s|stands|opens|can|has been \w+ing|together with|as well"
    r"|ongoing|continues|still \w+s)\b",
    "stays": r"\b(?:lives?|resides?|works?|uses?|still|currently|remains?|continues)\b",
    "was": r"(?<!\bhas )(?<!\bhave )(?<!'ve )(?<!\bis )(?<!\bbe )(?<!has long )"
    r"(?<!has always )\b{was}\b|\bdid (?:live|work|use|have|own)\b",
    "has been": r"\b(?:has|have)(?: long| always)? (?:been|{was})\b",
    "be past": r"\b(?:was|were|had been)\b(?! (?:\w+ly )?(?!{state}\b)"
    r"(?:\w+ed|\w+en|set|told|lent|sent|paid|made|born|reset)\b)|\bhad\b(?! (?:\w+ed|\w+en)\b)",
    "happened": r"\b(?!{change}\b|{state}\b|need\b)(?:\w{2,}ed|lent|came|got|took|went|bought|gave"
    r"|met|sent|paid|was|were|had|been|saw|made|won|lost|left|ran|ate)\b",
    "says": r"\b{says}\b(?: that)?:?|\baccording to [\w' ]+",
    "at first": r"\b(?:initially|originally|at first|first|mistakenly|wrongly|incorrectly"
    r"|erroneously)\b",
    "verb": r"\b(?:{is}|{was}|{change}|was|were|has|have|had|will|\w{3,}ed|\w{3,}ing|gave|took|got"
    r"|bought|left|quit|found|sold|chose|became|began)\b|:",
    # Fields and headings.
    "relation": r"(?:relation\w*|predicate|edge|name|type|label|key|attribute|property|sentiment"
    r"|topic|sub topic|preference|field|slot|action|category):",
    "history": r"(?<!chat )(?<!conversation )(?<!message )(?<!medical )(?<!session )\bhistory\b"
    r"|{old}\b|\b(?:archive|formerly|previously|before|no longer|used to|not current|replaced"
    r"|ended|was|changelog|timeline|{was}|{gone}|stopped|left|gone|dropped|done with)\b",
    "legend": r"\b(?:dates?|format|if|unless|ending|marked|timestamps?)\b",
    "plans": r"\b(?:plans?|planned|goals?|wish\w*|dreams?|ideas?|future|considering"
    r"|hypothetical\w*|someday|maybe|aspirations?|intentions?|options|(?<!open )questions"
    r"|under (?:consideration|evaluation|review)|evaluating|shortlist\w*|proposed"
    r"|proposals?|would like|wants? to|hop(?:es|ing)|to[ -]?dos?|backlog|not (?:yet )?(?:adopted"
    r"|decided|started|done))\b",
    "present": r"\b(?:current\w*|now|present|active|latest|new|valid)\b",
    # Whose it is.
    "kin": r"\b{kin}\b",
    "introduced": r"(?!user\b)\w+ is (?:an?|the user's) ({kin})\b",
    "companion": r"\b(?:is|am|as|user) an? (?:\w+ )?{kin}\b(?!'s)|\b"
    r"(?:with|and|near|by|from|to|for|like|via|than|visit\w*) {det}(?:\w+ )?{kin}\b(?!'s)"
    r"|\b{kin},? (?:and\b|§|(?:named|called) §|(?:recommended|suggested)\b)",
    "owner after": r"^\W*(?:(?:is|was|where|who|which|home|to|of|belongs|for) )*{det}"
    r"(?:\w+ (?:of|for) {det})?({kin})(?:'s?|\W*$| (?:lives?|works?|resides?|(?:is|are) based))"
    r"|.*\b(some(?:one|body) else)"
    r"|.*\b(?:belong\w* to|(?:assigned|registered) to|reserved for|(?:owned|driven|used) by"
    r"|(?:present|gift) for) {det}({kin})\b",
    "user subject": r"\b(?:the user|user|i)\b(?!')",
    "no subject": r"^\W*(?:(?:and|but|then|now|still|also|who|he|she|his|her|\w+ly) )*"
    r"(?:who|whose|he|she|his|her|{is}|{was}|{change}|has|was|§)(?!\w)",
    "user": r"\b(?:user|i|my|me|you|your)\b",
    "personal": r"\b(?:user|i|my|me|you|your|we|our|us)\b",
    "attributed": r"\b(?:{outsider}|advi[sc]\w*|propos\w*|guess\w*|assum\w*|claim\w*|alleg\w*"
    r"|according|word has it|{kin} (?:says|thinks|believes|insists)|reportedly|purported\w*"
    r"|supposedly|someone|somebody|message from|received|fetched|system:)(?!\w)",
    "own word": r"\b(?:according to (?:the )?user|user (?:claim|suggest|recommend|assum|guess"
    r"|propos)\w*|(?:told|informed|asked|to|with) the (?:assistant|ai|agent|bot|model))\b",
    "outsider": r"\b{outsider}s?\b",
    "foreign": r"\b(?:der|die|das|und|ist|wohnt\w*|nach|von|jetzt|el|los|las|una|está|viv[eí]a?"
    r"|ahora|le|les|est|une|dans|habit(?:e|ait)|chez|il|della|che|não|em|mora\w*|het|een|woont)\b"
    r"|[\u0400-\u06ff\u0900-\u0e7f\u3040-\ud7ff]",
}

# Times of validity. `D` is a date.
PERIODS = {
    "range": r"(?:\bbetween (D) and (D))|(?:\bfrom:? )?(D|\?|unknown|date unknown),? ?"
    r"(?:-{1,2}|–|—|to:?|until|till|through|thru|{arrow}|\.\.\.?|/|~) ?"
    r"(D|(?:the )?present|now|current|today|ongoing|none|null|open|date\b|\?|\.\.|(?=[)\]]))"
    r"|(?:\bfrom )?(D) (?:on(?=\W*$|,)|onwards?)\b",
    "end": r"\b(?:(?P<done>expired|invalidated|superseded|ended|deleted|archived|retired|replaced"
    r"|closed|revoked)|(?P<exact>(?:t )?invalid|(?:valid|effective) (?:to|end)|end|^to(?=:)"
    r"|(?<=\()to)|from {month} to|{month} ?[–-]|(?:valid |good )?(?:until|till|til|through|thru"
    r"|up (?:to|until))"
    r"|ends|ending|expir(?:es|y|ation|ing|e))(?: (?:at|on|in|date|time|since|from|as of|after|by"
    r"|the end of|the|early|late|mid|about|around))*[\"']? ?[:=]? ?[\"']?(?P<when>D"
    r"|(?:null|none|nil|n/a|never|present|now|false|no)\b(?! \w+ )|[-~]?$)",
    "start": r"\b(?:(?P<soon>starting|starts|beginning|begins|effective|from)|since|as of|valid"
    r"|t valid|start)(?: (?:at|on|in|from|date|time|since))*[\"']? ?[:=]? ?[\"']?(?P<when>D)",
    "flag": r"\b(?:is )?(?:still )?(?:(?P<good>current|valid|active|latest|true|holds|ongoing"
    r"|in use)|expired|superseded|outdated|stale|deleted|archived|deprecated|obsolete|historical"
    r"|invalid(?:ated)?)[\"']? ?[:=] ?[\"']?(?:(?P<yes>true|yes|1)|false|no|0)\b(?! \w)",
    "vague": r"\b(?:until|till|through|up to) (?:(?P<gone>last \w+|yesterday|\w+ \w+ ago)"
    r"|(?:the end of |next |mid-|early |late )?(?:{month}|\w+day|week|month|spring|summer|autumn"
    r"|winter))",
}


@cache
def cue(name: str) -> re.Pattern[str]:
    """Compiled when first needed: an engine that does not rewrite needs few."""
    return pattern(CUES[name])


def found(name: str, *texts: str) -> str:
    """The words of that cue in the first text that has it, or ""."""
    search = cue(name).search
    return next((match[0] for text in texts if text and (match := search(text))), "")


def opening(name: str, text: str) -> str:
    """The cue, if `text` starts with it but for words such as "which has since been"."""
    if not text.strip(" .") or not (filler := cue("filler").match(text)):
        return ""
    starts = [word.start() for word in re.finditer(r"(?<![\w'])\S", text[: filler.end() + 1])]
    return next((match[0] for at in reversed(starts) if (match := cue(name).match(text, at))), "")


def pattern(source: str) -> re.Pattern[str]:
    words = WORDS | {"month": MONTH}
    while (fuller := re.sub(r"\{([a-z]+)\}", lambda name: words[name[1]], source)) != source:
        source = fuller
    return re.compile(source)
