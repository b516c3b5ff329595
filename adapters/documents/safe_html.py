"""Turns a page's HTML into HTML that is safe to put in our pages, with its code and formulas typeset."""

import re
from collections.abc import Callable
from html import escape, unescape

import nh3
from latex2mathml.converter import convert_to_element
from lxml import etree, html
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.token import STANDARD_TYPES
from pygments.util import ClassNotFound

from lector.adapters.documents.html import FORMULA, formula, visible

HIGHLIGHTER = HtmlFormatter(nowrap=True, classprefix="code-", style="xcode")
_MATHML = {
    *("math", "mrow", "mi", "mn", "mo", "ms", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle"),
    *("mpadded", "mphantom", "menclose", "msub", "msup", "msubsup", "munder", "mover", "munderover"),
    *("mmultiscripts", "mprescripts", "mtable", "mtr", "mtd", "semantics"),
}
_MATHML_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "stretchy", "fence", "form", "accent"),
    *("linethickness", "movablelimits", "lspace", "rspace", "minsize", "maxsize", "columnalign", "notation"),
}
_CELL = {"colspan", "rowspan", "align", "scope"}
_CLEANER = nh3.Cleaner(
    tags=(nh3.ALLOWED_TAGS | _MATHML | {"tfoot"}) - {"area", "map", "nav", "header", "footer", "aside"},
    clean_content_tags={
        *("script", "style", "svg", "template", "textarea", "select", "button", "title", "noscript"),
        *("annotation", "annotation-xml", "iframe", "object"),
    },
    attributes={
        "*": {"lang", "dir"},
        "a": {"href", "title"},
        "img": {"data-image", "alt", "width", "height"},
        "ol": {"start"},
        "td": _CELL,
        "th": _CELL,
        **dict.fromkeys(_MATHML, _MATHML_ATTRIBUTES),
        "mspace": {"width"},
    },
    allowed_classes={
        "span": {f"code-{name}" for name in STANDARD_TYPES.values()},
        "div": {"columns", "column", "task"},
        "img": {"background"},
    },
    set_tag_attribute_values={"a": {"target": "_blank"}, "pre": {"tabindex": "0"}},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
)
_TEX = re.compile(r"\\\((.+?)\\\)|\\\[(.+?)\\\]|\$\$(.+?)\$\$", re.DOTALL)
# The converter lacks these environments.
_ALIGNED = re.compile(r"(?:(?<=\\begin)|(?<=\\end))\{(?:aligned|gathered|eqnarray\*?)\}")
_WEB = re.compile("https?://", re.IGNORECASE)


def safe_html(markup: str, image_index: Callable[[str], int | None]) -> str:
    """Return the sanitised page. `image_index` numbers an image's address, if that is the deck's own."""
    body = visible(markup)
    for element in body.xpath(".//iframe | .//video | .//audio"):
        address = next(iter(element.xpath("@src | source/@src")), "")
        _replace(element, _link(address, element.get("title", "")) if _WEB.match(address) else "")
    for image in body.xpath(".//img"):
        _own_image(image, image_index)
    for cell in body.xpath(".//td[@style] | .//th[@style]"):
        if side := re.search(r"text-align: *(left|center|right)", cell.get("style")):
            cell.set("align", side[1])
    for block in body.xpath(".//pre"):
        _highlight(block)
    _mark_formulas(body)
    for element in body.xpath(f".//{FORMULA}"):
        _replace(element, _mathml(element.text_content(), element.get("display", "inline")))
    return _CLEANER.clean(html.tostring(body, encoding="unicode")).strip()


def _replace(element: html.HtmlElement, markup: str) -> None:
    wrapper = html.fragment_fromstring(f"<span>{markup}</span>")
    wrapper.tail = element.tail
    element.getparent().replace(element, wrapper)
    wrapper.drop_tag()


def _link(address: str, text: str) -> str:
    return f'<a href="{escape(address)}">{escape(text or address)}</a>'


def _own_image(image: html.HtmlElement, image_index: Callable[[str], int | None]) -> None:
    """Number the deck's own image. Any other becomes a link or its alt text, and a background nothing."""
    given = dict(image.attrib)
    address, alt = given.get("src", ""), given.get("alt", "")
    index = image_index(address)
    if index is None:
        is_link = (
            _WEB.match(address) and given.get("class") != "background" and not image.xpath("ancestor::a")
        )
        _replace(image, _link(address, alt) if is_link else escape(alt))
        return
    image.attrib.clear()
    image.attrib.update({"data-image": str(index), "alt": alt})
    if given.get("class") == "background":
        image.set("class", "background")
    for side in ("width", "height"):
        if size := re.fullmatch(r"(\d{1,4}%?)(?:px)?", given.get(side, "")):
            image.set(side, size[1])


def _highlight(block: html.HtmlElement) -> None:
    language = re.search(r"\blang(?:uage)?-([\w+#-]+)", " ".join(block.xpath("@class | code/@class")))
    try:
        lexer = get_lexer_by_name(language[1] if language else "", stripnl=False)
    except ClassNotFound:
        return
    code = "".join(part if isinstance(part, str) else "\n" for part in block.xpath(".//text() | .//br"))
    block.clear(keep_tail=True)
    block.append(html.fragment_fromstring(f"<code>{highlight(code, lexer, HIGHLIGHTER)}</code>"))


def _mark_formulas(body: html.HtmlElement) -> None:
    """Mark the formulas that Moodle and H5P leave to MathJax, which may run over line breaks."""
    literal = f"ancestor-or-self::pre | ancestor-or-self::code | ancestor-or-self::{FORMULA}"
    for text in body.xpath(r".//text()[contains(., '\') or contains(., '$$')]"):
        holder = text.getparent()
        parent = holder.getparent() if text.is_tail else holder
        start = (holder.tail if text.is_tail else holder.text) or ""
        if parent is None or parent.xpath(literal):
            continue
        at = parent.index(holder) + 1 if text.is_tail else 0
        while _is_open(start) and at < len(parent) and parent[at].tag == "br":
            start += f" {parent[at].tail or ''}"
            del parent[at]
        marked = _TEX.sub(lambda m: formula(unescape(m[1] or m[2] or m[3]), display=not m[1]), escape(start))
        setattr(holder, "tail" if text.is_tail else "text", "")
        parent.insert(at, html.Element("span"))
        _replace(parent[at], marked)


def _is_open(text: str) -> bool:
    return re.search(r"\\[(\[]|\$\$", _TEX.sub("", text)) is not None


def _mathml(tex: str, display: str) -> str:
    """Return a formula as MathML, or its source as code if it cannot be converted."""

    def copy(node: etree.Element) -> str:
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in node.attrib.items())
        # The converter writes symbols as character references, and leaves other text unescaped.
        inner = escape(unescape(node.text or "")) + "".join(map(copy, node))
        return f"<{node.tag}{attributes}>{inner}</{node.tag}>"

    try:
        return copy(convert_to_element(_ALIGNED.sub("{align*}", tex), display=display))
    except Exception:  # The converter's errors have no common base.
        return f"<code>{escape(tex)}</code>"
