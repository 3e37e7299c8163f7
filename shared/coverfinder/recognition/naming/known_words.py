"""Folded words that have a known role on a spine. The catalogue's own authors add to the given names."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _words("the a an der die das ein eine le la les un une el los las il het een")

# A title does not end with one of these, and a subtitle seldom starts with one.
CONNECTIVES = _words(
    """of and to in for with on at from or as into about und von vom zum zur im fur mit aus des dem den auf
    et du au aux pour dans sur y del con para di della en"""
)

SMALL_WORDS = DETERMINERS | CONNECTIVES | _words("is de by 的 之 与 和")

NAME_PARTICLES = _words("de van von der den le la du di da del mc mac st al el bin")

IMPRINTS = _words(
    """ace addison anchor apress arrow avon baen ballantine bantam bastei beck berkley bloomsbury btb cambridge carlsen
    cengage corgi crc crown daw dell diogenes dk dover doubleday droemer dtv dumont ecco elsevier faber fischer
    flammarion folio fsg gallimard goldmann gollancz granta hachette hanser harcourt harper harpercollins harvard heyne
    hodder houghton insel knaur knopf lubbe macmillan manning mariner mcgraw mifflin mit norton orbit oreilly orion
    oxford packt pantheon pearson pelican penguin perennial picador piper prentice princeton puffin reclam reilly
    riverhead rororo routledge rowohlt sams scholastic schuster scribner seuil signet springer suhrkamp taschen tor
    ullstein verso viking vintage virago viz wesley wiley wordsworth workman yale"""
)

# A short phrase that holds one of these is about the printing, not the book.
PRINTING_WORDS = _words(
    """edition editions auflage ausgabe press publishing publishers verlag books classics paperback isbn bestseller
    bestselling novel roman thriller krimi"""
)
STICKER_CUES = ("bestsell", "nowamajor", "motionpicture", "winnerof", "prizewinn", "signedcopy", "halfprice")
VOLUME_WORDS = _words("vol volume book part band bd teil tome tomo no 第 卷 册 冊 部 辑 集 巻")
CREDIT_WORDS = _words("by edited editor editors ed eds hrsg translated illustrated")
CHINESE_CREDITS = _words("著 编 編 译 譯")
CHINESE_PUBLISHERS = ("出版", "书局", "書局", "书店", "書店", "印书馆", "丛书", "叢書")

GIVEN_NAMES = _words(
    """aaron adam adrian agatha alan albert aldous alex alexander alexandre alfred alice alison alistair amanda amy
    ana andre andrea andreas andrew andy angela ann anna anne annie anthony anton antonio arnold arthur astrid barbara
    barry ben benjamin bernard bernhard beth betty bill bob brad brandon brendan brian bruce carl carlos carol
    caroline catherine charles charlotte chris christian christina christine christoph christopher claire claude
    claudia clive colin cornelia craig cynthia dan daniel danielle daphne dave david dean deborah denis dennis diana
    diane donald donna doris dorothy doug douglas edgar edith edward elena elisabeth elizabeth ellen emily emma eric
    erich erik ernest ernst eva fernando francis francois frank franz fred frederick friedrich fyodor gabriel gary
    geoffrey georg george georges gerald gillian giovanni gordon graham greg gregory gunter gustave hannah hans harold
    haruki heather heinrich helen henning henri henry hermann hilary howard hugh ian ingrid iris irvine isaac isabel
    italo ivan jack jacob jacques james jan jane janet jared jason jean jeff jeffrey jennifer jeremy jerry jessica jim
    jo joan joanna joanne jodi joe joel johann johannes john jon jonathan jorge jose joseph joshua joyce juan judith
    judy jules julia julian julie jurgen karen karin karl kate katherine kathleen kathy kazuo keith ken kenneth kevin
    kim klaus kurt larry laura lauren laurence lawrence lee leo leonard lev lewis linda lisa liz louis louise lucy
    luis maggie malcolm marc marcel marco margaret maria marie marilyn mario marion mark markus martha martin mary
    matt matthew maurice max maya melissa michael michel michelle miguel mike nancy naomi natalie nathan neal neil
    nicholas nick nicolas nigel nora norman oliver orson oscar pamela patricia patrick paul paula paulo pedro peter
    philip philippe pierre rachel ralph ray raymond rebecca richard rick roald rob robert roberto robin roger ron
    ronald roy russell ruth ryan sabine sally salman sam samuel sandra sara sarah scott sean sebastian sharon sheila
    shirley simon sophie stanley stefan stephanie stephen steve steven stuart sue susan susanne suzanne sylvia ted
    terry thomas tim timothy tom toni tony umberto ursula victor vincent virginia vladimir walter wendy werner william
    wolfgang"""
)
