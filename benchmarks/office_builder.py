"""Documents from blocks: a string is a paragraph, a list of rows a table, None a cell merged with the one above."""

import struct
import zipfile
import zlib
from xml.sax.saxutils import escape

import docx
import openpyxl


def write_docx(path, blocks):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "머리말"
    for block in blocks:
        if isinstance(block, str):
            document.add_paragraph(block)
            continue
        table = document.add_table(len(block), len(block[0]))
        for row, values in enumerate(block):
            for column, value in enumerate(values):
                if value is None:
                    table.cell(row - 1, column).merge(table.cell(row, column))
                else:
                    table.cell(row, column).text = value
    document.save(path)
    return path


def write_xlsx(path, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def write_zip(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return path


def hwpx_section(body):
    owpml = "http://www.hancom.co.kr/hwpml/2011"
    return f'<hs:sec xmlns:hs="{owpml}/section" xmlns:hp="{owpml}/paragraph">{body}</hs:sec>'


def hwpx_block(block):
    if isinstance(block, str):
        text = escape(block).replace("\n", "<hp:lineBreak/>").replace("\t", "<hp:tab/>")
        return f"<hp:p><hp:run><hp:t>{text}</hp:t></hp:run></hp:p>"
    rows = (
        "".join(
            f"<hp:tc><hp:subList>{hwpx_block(value)}</hp:subList>"
            f'<hp:cellAddr colAddr="{column}" rowAddr="{row}"/></hp:tc>'
            for column, value in enumerate(values)
            if value is not None
        )
        for row, values in enumerate(block)
    )
    return f"<hp:p><hp:run><hp:tbl>{''.join(f'<hp:tr>{row}</hp:tr>' for row in rows)}</hp:tbl></hp:run></hp:p>"


def write_hwpx(path, blocks):
    header = f"<hp:ctrl><hp:header><hp:subList>{hwpx_block('머리말')}</hp:subList></hp:header></hp:ctrl>"
    body = f"<hp:p><hp:run>{header}</hp:run></hp:p>" + "".join(map(hwpx_block, blocks))
    return write_zip(path, {"mimetype": "application/hwp+zip", "Contents/section0.xml": hwpx_section(body)})


def _hwpml_block(block):
    if isinstance(block, str):
        text = escape(block).replace("\n", "<LINEBREAK/>").replace("\t", "<TAB/>")
        return f"<P><TEXT><CHAR>{text}</CHAR></TEXT></P>"
    rows = (
        "".join(
            f'<CELL ColAddr="{column}"><PARALIST>{_hwpml_block(value)}</PARALIST></CELL>'
            for column, value in enumerate(values)
            if value is not None
        )
        for values in block
    )
    return f"<P><TEXT><TABLE>{''.join(f'<ROW>{row}</ROW>' for row in rows)}</TABLE></TEXT></P>"


def write_hwpml(path, blocks):
    header = f"<P><TEXT><HEADER><PARALIST>{_hwpml_block('머리말')}</PARALIST></HEADER></TEXT></P>"
    path.write_text(
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE HWPML [\n<!ENTITY nbsp "&#160;">\n]>\n'
        '<HWPML Version="2.8">'
        f"<HEAD><TITLE>제목</TITLE></HEAD>"
        f"<BODY><SECTION>{header}{''.join(map(_hwpml_block, blocks))}</SECTION></BODY></HWPML>",
        "utf-8",
    )
    return path


def _record(tag, level, payload):
    return struct.pack("<II", tag | level << 10 | 0xFFF << 20, len(payload)) + payload


def _hwp_paragraph(text, level):
    units = (text.replace("\t", "\t\0\0\0\0\0\0\t") + "\r").encode("utf-16-le")
    return _record(66, level, struct.pack("<I18x", len(units) // 2)) + _record(67, level + 1, units)


def _hwp_control(name):
    return _hwp_paragraph(f"\x0b{name[::-1].decode('utf-16-le')}\0\0\0\0\x0b", 0) + _record(71, 1, name[::-1])


def _hwp_block(block):
    if isinstance(block, str):
        return _hwp_paragraph(block, 0)
    cells = (
        _record(72, 2, struct.pack("<H6x4H", 1, column, row, 1, 1)) + _hwp_paragraph(value, 2)
        for row, values in enumerate(block)
        for column, value in enumerate(values)
        if value is not None
    )
    return _hwp_control(b"tbl ") + _record(77, 2, struct.pack("<4x2H", len(block), len(block[0]))) + b"".join(cells)


def hwp_aside(name, text):
    return _hwp_control(name) + _record(72, 2, bytes(16)) + _hwp_paragraph(text, 2)


def hwp_inline(*parts):
    """A paragraph of texts, and of controls given as their name and strings."""
    controls = [part for part in parts if not isinstance(part, str)]
    text = "".join(p if isinstance(p, str) else f"\x17{p[0][::-1].decode('utf-16-le')}\0\0\0\0\x17" for p in parts)
    return _hwp_paragraph(text, 0) + b"".join(
        _record(71, 1, name[::-1] + b"".join(struct.pack("<H", len(s)) + s.encode("utf-16-le") for s in strings))
        for name, *strings in controls
    )


def hwp_with_controls(*parts):
    """A paragraph of texts, and of controls given as their character, name, payload and the text inside them."""
    text, records = "", b""
    for part in parts:
        if isinstance(part, str):
            text += part
            continue
        character, name, payload, inside = part
        text += f"{character}{name[::-1].decode('utf-16-le')}\0\0\0\0{character}"
        records += _record(71, 1, name[::-1] + payload) + (_hwp_paragraph(inside, 2) if inside else b"")
    return _hwp_paragraph(text, 0) + records


def hwp_memo(text):
    return _record(93, 1, bytes(4)) + _record(72, 1, bytes(16)) + _hwp_paragraph(text, 1)


def write_hwp(path, blocks, flags=0, last_records=b""):
    body = hwp_aside(b"head", "머리말") + b"".join(map(_hwp_block, blocks)) + last_records
    header = b"HWP Document File".ljust(32, b"\0") + struct.pack("<II", 0x05000300, 1 | flags)
    return write_compound_file(path, {"FileHeader": header, "BodyText": {"Section0": zlib.compress(body, wbits=-15)}})


def write_compound_file(path, tree):
    """The container of .hwp, .doc and .xls. Streams are padded to 4,096 bytes, which spares it a mini stream."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    chain, sectors, entries = [0xFFFFFFFD], [], []

    def store(data):
        start, count = len(chain), -(-len(data) // 512)
        chain.extend([*range(start + 1, start + count), end])
        sectors.append(data.ljust(count * 512, b"\0"))
        return start

    def add(name, content, sibling, kind=1):
        index = len(entries)
        entries.append(None)
        child, start, size = free, end, 0
        if isinstance(content, dict):
            for key, value in content.items():
                child = add(key, value, child)
        else:
            kind, start, size = 2, store(content.ljust(4096, b"\0")), max(len(content), 4096)
        encoded = name.encode("utf-16-le")
        entries[index] = struct.pack(
            "<64sHBB3I36xIQ", encoded, len(encoded) + 2, kind, 1, free, sibling, child, start, size
        )
        return index

    add("Root Entry", tree, free, kind=5)
    directory = store(b"".join(entries))
    # The first sector lists 128 sectors. The rest of that table follows the data.
    tables = [0, *range(len(chain), len(chain) + (len(chain) - 2) // 127)]
    chain += [0xFFFFFFFD] * (len(tables) - 1)
    fields = 62, 3, 0xFFFE, 9, 6, len(tables), directory, 0, 4096, end, 0, end, 0, *tables
    header = struct.pack(f"<8s16x5H10x{8 + len(tables)}I", bytes.fromhex("d0cf11e0a1b11ae1"), *fields)
    allocation = struct.pack(f"<{len(chain)}I", *chain).ljust(512 * len(tables), b"\xff")
    path.write_bytes(header.ljust(512, b"\xff") + allocation[:512] + b"".join(sectors) + allocation[512:])
    return path
