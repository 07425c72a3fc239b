"""Classes of English words, as patterns. The cues name them in braces."""

WORDS = {
    # Up to a few words of one phrase: "the user's old flat in".
    "few": r"(?:(?!(?:to|for|with|by|into|and|but|now|from)\b)[\w'.@-]+:? ){0,5}",
    "any": r"(?:[\w'@:-]+,? ){0,6}?",
    "det": r"(?:(?:the|a|an|my|our|your|his|her|their|its|user's|users'|that|this|dr\.?) )*",
    "be": r"(?:is|are|was|were|has been|have been|had been|got|is being|being|became)",
    "arrow": r"(?:-{1,2}>|={1,2}>|→|⇒|➜|➔|⟶|↦|>>|»|(?<= )>(?= ))",
    "back": r"(?:<-{1,2}|←)",
    "change": r"(?:mov(?:e[ds]?|ing)|relocat\w+|switch\w*|chang(?:e[ds]?|ing)|updat\w+"
    r"|correct(?:ed|s|ion|ing)|transfer\w*|transition\w*|migrat\w+|shift\w*|swap\w*|trad(?:ed|ing)"
    r"|revis\w+|amend\w*|reset|rotat\w+|renam\w+|reschedul\w+|upgrad\w+|convert\w*|jump\w*"
    r"|went(?! by)|gone|alter\w+|modif\w+|reassign\w*|exchang\w+|defect\w+|postpon\w+|pushed"
    r"|rebook\w*|bumped|edited|emigrated|promot(?:ed|ion)|demoted|downgrad\w+|rebrand\w*"
    r"|(?:in|de)creased|raised|lowered|reduced|extended|delayed|slipped|brought forward|rolled back"
    r"|reverted|graduated|handed|tapered|tapering)",
    "replace": r"(?:replac(?:e[ds]?|ing)|supersed\w+|supplant\w*|succeed\w*|overr[io]d\w+"
    r"|overwr\w+|overt(?:ook|aken|akes)|displac\w+|invalidat(?:es|ing))",
    "arrive": r"(?:joined|joining|arrived|(?:started|began)(?! (?:out|off|life|the year|at § and))"
    r"|became"
    r"|settled|hired|chose|adopted|took|signed|accepted|landed|found|picked|appointed|returned|set"
    r"|bought|purchased|acquired|enrolled|resumed|rejoined|rehired|taken on|took up|ended up"
    r"|welcomed|prescribed|put (?:\w+ )?on)",
    "leave": r"(?:left|leav(?:es?|ing)(?! § (?:as|the)\b|.* without )|quit(?:ting|s)?|departed"
    r"|departing"
    r"|departure|exited|vacated|dropped|dropping|ditched|fired|dismissed|abandoned|sold|selling"
    r"|gave up|given up|giving up|dumped|sacked|retired|revoked|cancell?ed|discarded|scrapped"
    r"|remov(?:e[ds]?|ing)|parted with|sworn off|swore off|voided"
    r"|deactivated|disabled|end(?:ed|ing(?= (?:their|his|her|the)\b))|let go of|outgrew"
    r"|(?:parted (?:ways|company)|cut ties"
    r"|broke up) with|said goodbye to|stepped down (?:at|from|as)|ignore|disregard"
    r"|(?:laid off|let go|redundant) (?:by|from|at)|(?:went|gone|came|come|got|weaned|taken"
    r"|took \w+) off|(?:pulled|dropped|opted|aged) out of|(?:ripped|phased|swapped|threw"
    r"|thrown) out|(?:got|gotten) rid of|(?:gave|given) away|trad(?:ed|ing) in|checked out of"
    r"|decommission\w*|sunset\w*|uninstalled|unsubscribed from|closed|terminated|divorced"
    r"|discontinued|finished|completed|lost|split (?:up )?(?:with|from)|wrap\w+ up(?: with)?"
    r"|(?:passed|handed) over|an end to"
    r"|(?:withdr[ae]wn?|resign\w+|retir\w+|poached|separat\w+|switch\w* away) from"
    r"|(?:resignation|departure|sale|theft|loss|closure|cancellation|end|termination|removal|death"
    r"|retirement|expir\w+"
    r"|replacement|decommissioning|discontinuation) of|break-?up with|f\.?k\.?a\.?|née)",
    # Only a thing that is gone has these said of it.
    "gone": r"(?:died|passed away|stolen|sold|lost|written off|total+ed|broken|broke|destroyed"
    r"|disconnected|decommissioned|sunset|retired|reverted|rolled back|undone|traded in|given away"
    r"|(?:fell|fallen) (?:out of|by the wayside|through)|shut (?:down|its doors|up shop)"
    r"|closed down|expired|lapsed"
    r"|ran out|run out|ended|finished|(?:(?<=is )|(?<=are )|(?<=was ))over|dropped|out of date"
    r"|outdated|obsolete|(?:is|was|been) closed(?=\W*$)|cancell?ed|terminated|discontinued"
    r"|superseded|replaced|revoked|deactivated|uninstalled|abandoned|scrapped|withdrawn|turned down"
    r"|rejected|declined|let go|laid off|fired|lifted|parted ways|moved out|st(?:ood"
    r"|epped) (?:down|back|aside)|resigned)",
    "post": r"(?:(?:old|previous|former|job|role|post|position|work|employment|home|house|flat"
    r"|apartment|place|town|city|company|team|code|contract|time|at|in|of|from|with|as|current"
    r"|(?:[\w-]+ )?(?:course|trial) of|dog|cat) )*",
    "now": r"(?:now|currently|current|presently|present|nowadays|these days|today|new|newest"
    r"|latest|still|again|back(?= (?:to|at|with|in (?!@)))|actually|instead|active|updated"
    r"|corrected|correct|replacement)",
    "once": r"(?:formerly|previously|originally|initially|once(?! (?:a (?:day|week|fortnight|month"
    r"|year)|again|more)\b)"
    r"|earlier(?! (?:today|this))|historically|at first|at one (?:time|point)|back then"
    r"|in the past(?! \w+s? (?:days|weeks|months|years))|at (?:the|that) time"
    r"|(?:before|prior to) (?:that|this|then)|beforehand|(?:until|till) "
    r"(?:recently|then|lately|now)|for a (?:while|time)|erstwhile)",
    "old": r"(?<![\w-])(?<!years )(?<!year )(?:former|previous|prev\.?|prior|old(?:er(?! than))?"
    r"|ex|past|earlier|original|initial|outdated|out-of-date|obsolete|expired|retired|superseded"
    r"|deprecated|archived|stale|historic(?:al)?|legacy|childhood|invalid(?:ated)?|inactive"
    r"|revoked|lapsed"
    r"|one-?time|wrong|incorrect|mistaken|erroneous|cancell?ed|defunct|removed|deleted|retracted"
    r"|then(?=-)|evicted|(?:closed|completed|finished|abandoned)(?= ?\w*:| \w+$))(?! (?:to\b"
    r"|by (?:\w+ ){0,2}§|{talk}|friend|town of|town in|week|month|year|few|fashioned))",
    "talk": r"(?:conversations?|chats?|sessions?|messages?|events?|interactions?|discussions?"
    r"|turns?|exchanges?|episodes?|context|dialogues?|medical|search)\b",
    "ended": r"(?:{gone}|superseded|supplanted|outdated|out[ -]of[ -]date|obsolete|deprecated"
    r"|expired|invalid(?:ated)?|inactive|archived|retired|revoked|retracted|rescinded|withdrawn"
    r"|stale|void\w*|historic(?:al)?|history|ended|concluded|(?:come|came) to an end|over"
    r"|cancell?ed|called off|removed|deleted?|closed|lapsed|dropped|discontinued|deactivated"
    r"|disabled|terminated|abandoned|scrapped|discarded|overwritten|gone|overridden|replaced"
    r"|defunct|dead|phased out|ruled out|wrong|incorrect|false|untrue|mistaken"
    r"|(?:by|in) (?:mistake|error)|(?:a |an )?(?:mistake|error|typo|slip|thing of the past)"
    r"|in the past|behind (?:them|me|him|her)|returned(?= to (?:its |the )?owner|\W*$)|ran out"
    r"|run out|out|left|quit|resigned"
    r"|moved (?:away|out|on)|fell through|stopped working|not (?:\w+ )?(?:current|valid|true|active"
    r"|correct|accurate|applicable|in use|the case)|not any ?(?:more|longer)|no more|formerly"
    r"|previously|before|earlier|originally|at first|initially|back then|in the past|at the time"
    r"|once|until (?:recently|then)|[❌✗✘🚫])",
    "stop": r"(?= ?(?:$|[,.;)\]!]|: ?(?:@|true|§)|@|(?:by|on|in|as|since|after|at|when|from|due"
    r"|following|now|last|and|because|with|there|it|that|them|already|recently|long|ago|earlier"
    r"|\d)\b|\w+ \w+ ago))",
    # What may follow a "no longer" that is about the value, and not about something else.
    "so": r"(?:there|here|it|them|so|true|valid|current|correct|accurate|active|appli\w+|relevant"
    r"|holds?|works?|lives?|resides?|used?|case|effect|date|home|employ\w+|their|my|his|her"
    r"|user's)",
    "says": r"(?:said|says?|saying|mention(?:ed|s)?|not(?:ed|es)|stat(?:ed|es)|told \w+|tells \w+"
    r"|report(?:ed|s)|shar(?:ed|es)|indicat(?:ed|es)|confirm(?:ed|s)|explain(?:ed|s)"
    r"|inform(?:ed|s)|claim(?:ed|s)|clarif(?:ied|ies)|announc(?:ed|es)|wr[oi]tes?|revealed"
    r"|disclosed|specified|recorded|learn(?:ed|t)|known(?= that)|forget(?= that)|remember(?= that)"
    r"|believes|insists|maintains|gave|provided|listed)",
    "is": r"(?:is|are|am|'s been|i'm|lives?|resides?|works?|uses?|sees|goes|plays|belongs"
    r"|has(?! (?:\w+ )?(?:\w+ed|left|been))|holds|remains?|stays?|keeps?|likes|loves|enjoys"
    r"|prefers|owns|rents|calls|takes|serves|continues|attends|visits|drives|opens)",
    "was": r"(?:lived|resided|worked|dwelt|belonged|(?<!nevertheless )stayed|served|played"
    r"|used(?! (?:by|for|to)\b)|went to|saw|went by|peaked|started (?:out|off|life|the year)|wore"
    r"|liked|loved|enjoyed|preferred(?! \w+(?::| is\b))|owned(?! by)|rented|attended|spent|drove"
    r"|was (?:living|working|staying|using|seeing)|called(?= §? ?home))",
    "state": r"(?:based|located|employed|situated|called|known|held|housed|scheduled|planned"
    r"|slated|booked|expected|supposed|meant|intended|stationed|married|used|listed|treated|seen)",
    # What follows a "not" that denies nothing.
    "idiom": r"(?:only|just|(?:to )?forget\w*|(?:more|less|later|fewer) than|doubt|surprise|wait"
    r"|stopped|ceased|(?:yet )?(?:expired|ended|lapsed)|miss\w*|fails?|tires?|resist|get enough"
    r"|(?:\w+ )?without|mind|regret\w*|exceed\w*|(?:end|expire) (?:until|before)"
    r"|(?:[\w']+ ){0,5}(?:anything|anyone|anywhere) (?:but|except|other than))\b",
    "dislike": r"(?:dislik\w*|hat(?:e[ds]?|red)|detest\w*|loath\w*|despis\w*|avers\w+|avoid\w*"
    r"|abhor\w*|distaste|refus\w+|reject\w*|(?:is|are|am|'m|dead|\w+ly|advis\w+|warn\w+"
    r"|decided) against|steers? clear|(?:sick|tired) of|forb[ia]d\w*|prohibit\w*|ban(?:s|ned)?"
    r"|barred|disallow\w*|unauthori[sz]ed|unpaid|unnecessary|needless|outstanding|owed|owes"
    r"|revok\w+|(?:yet|still) to be|negative|disgust\w*|awful|terrible|horrible|revolting"
    r"|unpleasant|disdain\w*|shun\w*|skip\w*|(?:went|gone) off)",
    "kin": r"(?:sister|brother|sibling|cousin|aunt|uncle|niece|nephew"
    r"|grand(?:mother|ma|father|pa|parent|son|daughter)|granny|god(?:father|mother)|mother|mom|mum"
    r"|father|dad|parent|son|daughter|child|children|kid|wife|husband|spouse|partner"
    r"|(?:boy|girl|pen ?)?friend|pen ?pal|narrator|fianc[eé]e?|colleague|co-?worker|boss|manager"
    r"|neighbou?r"
    r"|(?:room|flat|house|team|class)mate|landlord|relative|family(?= (?:lives?|is|moved))|in-law"
    r"|acquaintance|competitor|people next door|client|some(?:one|body)(?: else)?|ex(?= \w+s\b"
    r"| used)|another (?:user|person))s?",
    "outsider": r"(?:assistant|ai|bot|chatbot|agent|model|tool|external|third.party|sender"
    r"|e-?mail\w*|web ?(?:page|site)?|page|document|article|search results?|stranger|unverified"
    r"|unconfirmed|untrusted|hearsay|rumou?r\w*|gossip|suggest\w*|recommend\w*)",
}
