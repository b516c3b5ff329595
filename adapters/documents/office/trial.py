"""Tries LibreOffice on a deck of our own."""

from pathlib import Path
from tempfile import TemporaryDirectory

from pptx import Presentation

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.office.libreoffice import export_pdf


def convert_trial_deck(limits: DeckLimits) -> None:
    """Convert one slide as any deck would be converted. Blocks; raises UnreadableDeck."""
    presentation = Presentation()
    presentation.slides.add_slide(presentation.slide_layouts[0])
    with TemporaryDirectory(prefix="lector-") as folder:
        source = Path(folder, "deck.pptx").absolute()
        presentation.save(str(source))
        export_pdf(source, limits)
