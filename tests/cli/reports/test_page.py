import re

from matplotlib.figure import Figure

from lassoproof.cli.reports.page import Page


def test_a_page_needs_no_other_file_and_text_stays_text(tmp_path):
    text = '</title><b onclick="x">&'
    page = Page(text)
    page.heading(text)
    page.paragraph(text)
    page.bullets([text])
    page.table([{text: text, "coef": 1 / 3}], [text, "coef"])
    page.figure(Figure(), text)
    page.write(tmp_path / "page.html")
    html = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert html.count('&lt;/title&gt;&lt;b onclick="x"&gt;&amp;') == 8
    assert '<td class="number">0.33333</td>' in html
    assert 'onclick="x">' not in html
    assert re.findall(r'(?:src|href)="(\w+)', html) == ["data"]
