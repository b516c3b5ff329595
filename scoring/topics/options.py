"""The `[model]` settings."""

from typing import Literal

from pydantic import Field

from lector.scoring.settings_base import SettingsGroup

MethodName = Literal["lector", "paper", "attentionrank", "titles", "tfidf", "binary"]


class PaperOptions(SettingsGroup):
    """The parameters of `--method paper`. The defaults follow the journal version."""

    k: float = Field(1.0, gt=0, description="Smoothing of importance: attention is scaled by k / (k + f).")
    beta: float = Field(
        0.9, ge=0, le=1, description="A topic's summed similarity is divided by n to this power."
    )
    d: float = Field(
        0.7, ge=0, le=1, description="Share of importance in the score; similarity has the rest."
    )
    phi: float | None = Field(
        None, gt=0, description="Softmax temperature; by default the root of half the encoder's width."
    )
    frequency: Literal["slide", "course"] = Field(
        "slide", description="Where f counts a topic: in the slide (journal) or in the course (2023)."
    )
    attention: Literal["upper", "last"] = Field(
        "upper", description="Which layers give attention: the upper half (journal) or the last."
    )
    standardise: bool = Field(
        True, description="Mix z-scores over the whole matrix (journal); if false, mix the raw scores."
    )
    relevance: float = Field(
        0.7,
        ge=0,
        le=1,
        description="Lambda of maximal marginal relevance on each slide; 1 turns it off (2023).",
    )


class ModelOptions(SettingsGroup):
    """The settings for finding and scoring a course's topics."""

    method: MethodName = Field("lector", description="How topics are found and scored.")
    name: str = Field(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        min_length=1,
        description="The encoder: a Hugging Face hub name, or a folder such as `lector finetune` writes.",
    )
    topics_per_slide: int = Field(
        5, ge=1, le=50, description="At most this many topics share a slide's time."
    )
    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", description="Where the encoder runs; auto takes a GPU if there is one."
    )
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        "auto", description="The encoder's arithmetic; auto takes bfloat16 where the hardware has it."
    )
    paper: PaperOptions = Field(PaperOptions(), description="The parameters of the paper's method.")

    @property
    def needs_encoder(self) -> bool:
        return self.method not in ("titles", "tfidf", "binary")
