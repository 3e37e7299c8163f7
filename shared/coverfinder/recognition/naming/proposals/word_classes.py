"""Folded words that say what kind of phrase they are in."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words(
    """the a an der die das ein eine einer eines le la les l un une el los las una els il lo gli i uno o os as um uma
    de het een en ett den det"""
)
PREPOSITIONS = _words(
    """of to in for with on at from as into about by von vom zum zur im fur mit aus des dem den auf zu am an bei nach
    uber de du au aux pour dans sur avec a en del al con para por sobre sin amb per dels di della delle dei degli
    nel nella da do dos das no na em com ao pelo van voor met op naar av och til for med pa w z ze"""
)
CONJUNCTIONS = _words("and und et y e i en och og ve es si or oder ou o")
SMALL_WORDS = ARTICLES | PREPOSITIONS | CONJUNCTIONS
SHORT_WORDS = _words(
    "am be do go he if is it me mr ms dr st my no oh ok so up us we ii iv vi c du er ja je ne se tu yo mi"
)
SMALL_IN_ENGLISH = _words("the a an of to in for with on at from as into by and or nor but vs")

NAME_PARTICLES = _words("de van von der den ten ter le la du di da do dos del della y i e el al bin zu")
HONORIFICS = _words("dr prof professor sir rev phd md")
CREDITS = _words("by edited editor editors ed eds hrsg hg dir coord org par per por di von")
HELPERS = _words(
    """translated translation illustrated illustrations foreword introduction preface afterword ubersetzt traduit
    traduccion traducao traduzione prologo ilustraciones"""
)
EDITION_WORDS = _words("edition editions ed auflage aufl ausgabe edicion edicio edicao edizione druk editie wydanie")
ORDINALS = _words("first second third fourth fifth sixth seventh eighth ninth tenth revised updated expanded")
VOLUME_WORDS = _words("vol volume volumen volum book part band bd teil tome tomo livre libro livro deel no n nr t")
PUBLISHER_WORDS = _words(
    """press publishing publishers publications books classics paperback paperbacks library university verlag
    taschenbuch editions editorial ediciones edicions editora editore edizioni uitgeverij forlag poche bolsillo"""
)
GENRES = _words("novel roman thriller krimi kriminalroman novela romanzo romance memoir stories poems essays")
PRAISE = _words("bestseller bestselling winner prize award author times million copies spiegel prix premio")

IMPRINTS = _words(
    """ace actes addison adelphi albin alfaguara alianza anagrama anchor apress arrow avon baen ballantine bantam bastei
    beck berkley bloomsbury bompiani btb cambridge carlsen catedra cengage corgi crc crown daw debolsillo dell
    destino diogenes dk dover doubleday droemer dtv dumont ecco einaudi elsevier espasa everyman faber fayard
    feltrinelli fischer flammarion folio fsg gallimard garzanti goldmann gollancz granta grasset hachette hanser
    harcourt harper harpercollins harvard heyne hodder houghton insel knaur knopf laterza lubbe macmillan manning
    mariner mcgraw mifflin mit mondadori norton orbit oreilly orion oxford packt pantheon pearson pelican penguin
    perennial picador piper planeta prentice princeton puffin querido reclam riverhead rizzoli rocco rororo
    routledge rowohlt salamandra sams scholastic schuster scribner sellerio seuil signet siruela springer suhrkamp
    taschen tor tusquets ullstein verso viking vintage virago viz wesley wiley wordsworth workman yale"""
)

# Chinese and Japanese have no spaces, so these are looked for at the end of a run of letters, or inside it.
UNSPACED_CREDITS = ("编著", "編著", "主编", "主編", "原著", "共著", "著", "编", "編")
UNSPACED_HELPERS = ("译", "譯", "訳", "绘", "監修")
UNSPACED_PUBLISHERS = ("出版", "书局", "書局", "书店", "書店", "書房", "印书馆", "丛书", "叢書", "文庫", "新書", "文库")
