import pytest
import torch
import transformers

WORDS = ["a", "the", "is", "of", "heap", "stack", "queue", "binary", "tree", "root", "##s", "sort", "##ing"]


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A folder with an untrained BERT of four layers, whose windows hold 12 tokens."""
    folder = tmp_path_factory.mktemp("tiny-model")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    transformers.BertTokenizer(vocab={t: n for n, t in enumerate(tokens)}).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=16,
        num_hidden_layers=4,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=16,
        initializer_range=0.3,
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder
