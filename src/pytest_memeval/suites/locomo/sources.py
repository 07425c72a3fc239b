"""Where LoCoMo is published, what it must hash to, and who is to be credited."""

from pytest_memeval.suites.shared.sources import GITHUB, DataSet, Published, by_name

DATA_SETS = by_name(
    DataSet(
        name="locomo",
        licence="CC BY-NC 4.0 (no commercial use)",
        credit="Adyasha Maharana, Dong-Ho Lee, Sergey Tulyakov, Mohit Bansal, Francesco Barbieri "
        "and Yuwei Fang, ACL 2024 (arXiv 2402.17753)",
        files=(
            Published(
                url=f"{GITHUB}/snap-research/locomo/3eb6f2c585f5e1699204e3c3bdf7adc5c28cb376"
                "/data/locomo10.json",
                sha256="79fa87e90f04081343b8c8debecb80a9a6842b76a7aa537dc9fdf651ea698ff4",
                size=2_805_274,
            ),
        ),
    ),
    DataSet(
        name="locomo-audit",
        licence="CC BY-NC 4.0 (no commercial use)",
        credit="dial481 (github.com/dial481/locomo-audit)",
        use="To apply it: --memeval-set suites.locomo.errata=true",
        files=(
            Published(
                url=f"{GITHUB}/dial481/locomo-audit/9493fb4b4af4256ed17a18e8fd0b3cfdeec29539"
                "/errors.json",
                sha256="f298ef46263fada20688a1d672be37d4f488c6da3b19343eea55ae5c1b5fe55e",
                size=150_552,
            ),
        ),
    ),
)
