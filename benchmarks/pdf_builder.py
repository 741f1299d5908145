"""PDFs from placed text. Every letter is drawn as a box: a Korean one is an em wide, and any other half of one."""

import re

SIZE = 10
PITCH = 16
WIDTH, HEIGHT = 595, 842
LEFT, TOP, MEASURE = 60, 100, 470
PICTURE = "q 400 0 0 600 90 90 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"
_SHOWN = re.compile(r"<(\w+)> Tj")


def width(text):
    return sum(SIZE / 2 if character.isascii() else SIZE for character in text)


def draw(text, x, y, *, spaces=False, matrix="1 0 0 1"):
    """`y` is from the top. Without `spaces` each word is placed by itself, as 한글 does."""
    operators = []
    for word in [text] if spaces else text.split(" "):
        if word:
            operators.append(f"BT /F {SIZE} Tf {matrix} {x} {HEIGHT - y} Tm <{word.encode('utf-16-be').hex()}> Tj ET")
        x += width(word + " ")
    return "\n".join(operators)


def wrapped(paragraphs, measure=MEASURE, *, at_spaces=False):
    """A line that is wrapped at a space keeps it."""
    lines = []
    for rest in paragraphs:
        while width(rest) > measure:
            end = max(end for end in range(min(len(rest), 200)) if width(rest[:end]) <= measure)
            end = rest.rindex(" ", 0, end + 1) + 1 if at_spaces or rest[end] == " " else end
            lines.append(rest[:end])
            rest = rest[end:]
        lines.append(rest)
    return lines


def column(lines, x=LEFT, y=TOP, **style):
    return [draw(line, x, y + row * PITCH, **style) for row, line in enumerate(lines)]


def paged(lines, rows=40, **style):
    return [column(lines[start : start + rows], **style) for start in range(0, len(lines), rows)]


def _decoded(shown):
    return bytes.fromhex(shown).decode("utf-16-be")


def _stream(content):
    return f"<</Length {len(content)}>>stream\n{content}\nendstream"


def write_pdf(path, pages, *, trailer="", page_entries="", names_its_letters=True):
    """Each page is a list of drawing operators."""
    pages = ["\n".join(operators) for operators in pages]
    letters = sorted({letter for page in pages for found in _SHOWN.findall(page) for letter in _decoded(found)})
    codes = {letter: f"{code:02x}" for code, letter in enumerate(letters, 1)}
    meanings = "".join(f"1 beginbfchar <{codes[one]}> <{one.encode('utf-16-be').hex()}> endbfchar\n" for one in letters)
    kids = " ".join(f"{7 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</Type/Font/Subtype/Type3/FontBBox[0 -200 1000 800]/FontMatrix[.001 0 0 .001 0 0]/FirstChar 1"
        f"/LastChar {len(letters)}/Widths[{' '.join(str(width(one) * 1000 / SIZE) for one in letters)}]"
        f"/Encoding<</Differences[1{''.join('/narrow' if one.isascii() else '/wide' for one in letters)}]>>"
        f"/CharProcs<</narrow 5 0 R/wide 6 0 R>>{'/ToUnicode 4 0 R' * names_its_letters}>>",
        _stream(f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange\n{meanings}endcmap"),
        *(_stream(f"{em} 0 0 -200 {em} 800 d1 0 -200 {em} 1000 re f") for em in (500, 1000)),
    ]
    for page in pages:
        objects += (
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {WIDTH} {HEIGHT}]{page_entries}"
            f"/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects) + 2} 0 R>>",
            _stream(_SHOWN.sub(lambda found: f"<{''.join(map(codes.get, _decoded(found[1])))}> Tj", page)),
        )
    data, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(f"{len(data):010} 00000 n \n")
        data += f"{number} 0 obj\n{content}\nendobj\n"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{''.join(offsets)}"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(data)}\n%%EOF"
    path.write_bytes((data + table + end).encode("ascii"))
    return path
