import string
from contextlib import closing

from pypdfium2 import PdfDocument

from cpcer_desktop.gui.files.report_export import html_to_pdf


def test_a_pdf_keeps_digits_and_letters_as_text(each_font):
    lines = ["cpCER 11.11% (5/45)", f"S{string.digits}", "화자1 3,500만 원", "office file", string.ascii_letters]
    html = "".join(f"<p>{line}</p><p><b>{line}</b></p>" for line in lines)
    with closing(PdfDocument(html_to_pdf(html, "보고서"))) as document:
        text = document[0].get_textpage().get_text_range()
    assert text.split() == " ".join(f"{line} {line}" for line in lines).split()


def test_the_window_takes_the_installed_font(each_font, window):
    assert window.fontInfo().family() == each_font
