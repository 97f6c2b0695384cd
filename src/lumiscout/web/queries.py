"""What a request may ask for. No field is ever taken for a path: files arrive as uploads only."""

from collections.abc import Sequence
from inspect import signature
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, get_args

import pandas as pd
from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, create_model, field_validator

from lumiscout.activators.registry import givable
from lumiscout.chemistry.notation.phosphors import MAX_LENGTH
from lumiscout.errors import UsageError
from lumiscout.inputs.bands import BANDS
from lumiscout.inputs.given import read_options
from lumiscout.io.cells import read_number
from lumiscout.io.files import Upload
from lumiscout.physics.stopping import DEFAULT_KEV
from lumiscout.planning.synthesis.doping import DEFAULT_PERCENT
from lumiscout.planning.synthesis.routes import MAX_ROUTES
from lumiscout.prediction.levels import levels
from lumiscout.prediction.model import Model
from lumiscout.screening.criteria.registry import wish_options
from lumiscout.screening.wish import Wish
from lumiscout.web.limits import check_screen

BOOTSTRAP, MAX_BOOTSTRAP, DEFAULT_GRAMS, MAX_GRAMS, BATCH, MAX_BATCH = 10_000, 100_000, 2.0, 1e6, 6, 96
MAX_HOSTS = 1000
MAX_TOP = 2000
MAX_FILES = 500
Text = Annotated[str, Field(max_length=2000)]
Formulas = Annotated[list[Annotated[str, Field(max_length=MAX_LENGTH)]], Field(max_length=MAX_HOSTS)]
Words = Annotated[list[Text], Field(max_length=120)]
Names = Text | Words
Energy = Annotated[Text | float | None, Field(description='In eV, or with a unit: "229 nm".')]
Position = Annotated[
    Text | float | None, Field(description='Of Cr3+ or Mn4+, in nm or with a unit: "2.05 eV".')
]
Ions = Annotated[Text | None, Field(description="For hosts that name none, such as Cr3+.")]
Format = Literal["json", "csv", "xlsx", "html"]
Evidence = Annotated[
    Literal["all", "cited", "none"],
    Field(description="Known values to use: all, the cited ones only, or none."),
]
DataSet = Literal[
    "facts", "ipop", "ce-5d1", "ce-centroid", "scintillators", "cr-emission", "cr-fwhm", "cr-dqb", "public"
]
GIVABLE = {
    name: quantity for name in signature(levels).parameters if (quantity := givable().get(f"{name}_ev"))
}
"""The measured values that take the place of estimates, by their keywords in `levels`."""
_KINDS: dict[type, Any] = {str: Text, list: Names, float: float, bool: bool}


def formula_table(texts: Sequence[str]) -> pd.DataFrame:
    """Typed hosts as a table, whose cells the library reads as formulas and never as names of files."""
    return pd.DataFrame({"host": list(texts)}, dtype=object)


def upload(file: UploadFile) -> Upload:
    name = (file.filename or "upload").replace("\\", "/").rpartition("/")[2]
    return Upload(name[-200:], file.file.read())


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, field: ValidationInfo) -> Any:
        """A number may have a decimal comma."""
        is_number = cls.model_fields[str(field.field_name)].annotation in (float, float | None)
        return read_number(value, None) if is_number and isinstance(value, str) else value


class _Measured(Query):
    @field_validator("*")
    @classmethod
    def _possible(cls, value: Any, field: ValidationInfo) -> Any:
        if field.field_name in GIVABLE:
            read_options({GIVABLE[field.field_name].name: value})
        return value

    def values(self) -> dict[str, Any]:
        return self.model_dump(include={*GIVABLE, *BANDS}, exclude_none=True)


class _Wished(Query):
    @field_validator("*")
    @classmethod
    def _possible(cls, value: Any, field: ValidationInfo) -> Any:
        if value is not None and field.field_name in wish_options():
            Wish(**{field.field_name: value})
        return value


if TYPE_CHECKING:
    Given = _Measured
    WishQuery = _Wished
else:
    Given = create_model(
        "Given",
        __base__=_Measured,
        **dict.fromkeys(GIVABLE, (Energy, None)),
        **dict.fromkeys(BANDS, (Position, None)),
    )
    WishQuery = create_model(
        "WishQuery",
        __base__=_Wished,
        **{
            name: (_KINDS[option.kind] | None, Field(None, description=option.help))
            for name, option in wish_options().items()
        },
    )


class HostQuery(Given):
    activator: Ions = None
    evidence: Evidence = "all"
    host: Formulas = Field(min_length=1, description="Formulas as in a paper, such as Sr2Si5N8:Eu2+.")


class LevelsQuery(HostQuery):
    traps: bool = Field(False, description="Each lanthanide's trap depth and glow peak instead.")
    format: Format = "json"


class PredictQuery(HostQuery):
    format: Format = "json"
    energy: float = Field(DEFAULT_KEV, description="The photon energy for attenuation, in keV.")


class StructureQuery(Given):
    activator: Ions = None
    evidence: Evidence = "all"
    table: Literal["hosts", "sites", "levels", "traps"] = "hosts"
    format: Format = "json"


class KnownQuery(Query):
    host: Formulas = Field([], description="With none, all hosts.")
    activator: Text | None = None
    colour: Text | None = None
    peak_nm: Text | None = Field(None, description='A window, "520-540", or a peak ±15 nm.')
    max_fwhm: float | None = Field(None, ge=0, description="In nm.")
    require: Words = []
    ban: Words = []
    quantity: Words = []
    evidence: Evidence = "all"
    format: Format = "json"


class RecipeSettings(Query):
    grams: float = Field(DEFAULT_GRAMS, gt=0, le=MAX_GRAMS, description="Of product, for each sample.")
    activator: Text | None = Field(None, description="For hosts that name none.")
    doping: float = Field(DEFAULT_PERCENT, gt=0, le=100, description="Per cent, for a dopant with no amount.")
    compensate: Text | None = Field(None, description="An element, or vacancies.")
    use: Words = Field([], description="Precursors to take.")
    purity: Words = Field([], description="In per cent: SrCO3=99.5, or one number for all.")
    excess: Words = Field([], description="In per cent: Li=5.")
    flux: Words = Field([], description="In per cent of the product's mass: BaF2=3.")
    routes: int = Field(1, ge=1, le=MAX_ROUTES)
    format: Format = "json"

    def settings(self) -> dict[str, Any]:
        """The keywords of `recipe`."""
        return self.model_dump(include=RecipeSettings.model_fields.keys() - {"format"})


class RecipeQuery(RecipeSettings):
    host: Formulas = Field(min_length=1, description="Notations such as Sr1.98Eu0.02SiO4 or YAG:2%Ce.")


class JobQuery(Query):
    kind: ClassVar[str]

    @classmethod
    def file_fields(cls) -> list[str]:
        return [name for name, field in cls.model_fields.items() if UploadFile in get_args(field.annotation)]

    def arguments(self, models: Sequence[Model]) -> dict[str, Any]:
        """The keywords of the library's function."""

        def read(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(read, value))
            return upload(value) if hasattr(value, "filename") else value

        return {name: read(value) for name, value in self if value is not None and value != []}

    def size(self) -> int:
        """The bytes of the uploads."""
        values = [item for _, value in self for item in (value if isinstance(value, list) else [value])]
        return sum(getattr(value, "size", 0) for value in values)


class _Search(JobQuery, WishQuery):
    hosts: Annotated[list[Text], Field(max_length=100_000)] = []
    known: bool | None = None
    family: Names | None = Field(None, description="A family, all, or a template.", examples=["garnet"])
    solid_solutions: bool | None = None
    elements: Names | None = None
    max_amount: int | None = None
    max_elements: int | None = None
    evidence: Evidence = "all"

    def arguments(self, models: Sequence[Model]) -> dict[str, Any]:
        arguments = super().arguments(models)
        Wish(**{name: arguments[name] for name in wish_options() if name in arguments})
        if sum(name in arguments for name in ("hosts", "structures", "input")) > 1:
            raise UsageError("give one source of candidates: hosts, a table or structures")
        check_screen(arguments)
        if "hosts" in arguments:
            arguments |= {"input": formula_table(arguments.pop("hosts")), "column": "host"}
        candidates = arguments.pop("structures", None)
        return arguments | {"candidates": candidates, "model": [*models, *arguments.get("model", ())]}


class ScreenQuery(_Search):
    """One source of candidates (hosts, known, family, elements or preset) and the wish."""

    kind = "screen"
    preset: Text | None = None
    top: int | None = Field(None, ge=1, le=MAX_TOP)
    keep_similar: bool | None = None


class ScreenForm(ScreenQuery):
    """The same with files: a table or structures as the source, mine's table, models, or a stored run."""

    input: UploadFile | None = None
    column: Text | None = None
    structures: list[UploadFile] = Field([], max_length=MAX_FILES)
    literature: UploadFile | None = None
    show: UploadFile | None = None
    model: list[UploadFile] = Field([], max_length=20)


class SuggestForm(_Search):
    """A lab's sheet and a wish; perhaps a source of candidates, as for a screen."""

    kind = "suggest"
    table: UploadFile | None = None
    batch: int = Field(BATCH, ge=1, le=MAX_BATCH)
    target: Text | None = Field(None, description="COLUMN=QUANTITY, where a header does not tell.")
    table_column: Text | None = Field(None, description="The sheet's column of formulas.")
    grams: float = Field(DEFAULT_GRAMS, gt=0, le=MAX_GRAMS, description="Of each sample.")
    doping: float | None = Field(None, gt=0, le=100, description="Per cent; by default, as in the sheet.")
    input: UploadFile | None = None
    column: Text | None = None
    literature: UploadFile | None = None
    model: list[UploadFile] = Field([], max_length=20)


class ExplainForm(JobQuery):
    """A table of formulas and values; without one, a data set."""

    kind = "explain"
    table: UploadFile | None = None
    data_set: DataSet = "facts"
    target: Text | None = Field(None, description="The column of values, or a quantity such as eu2_t50_k.")
    column: Text | None = Field(None, description="The column of formulas.")
    bootstrap: int = Field(BOOTSTRAP, ge=0, le=MAX_BOOTSTRAP)
    alpha: float | None = Field(None, gt=0)
    seed: int = Field(0, ge=0, lt=2**32)
    each_row: bool = False
    end_members: bool = False

    def arguments(self, models: Sequence[Model]) -> dict[str, Any]:
        arguments = super().arguments(models)
        return {"table": arguments.pop("data_set")} | arguments


class MineForm(JobQuery):
    """Literature exports or articles, and perhaps a table of known compounds."""

    kind = "mine"
    sources: list[UploadFile] = Field(min_length=1, max_length=MAX_FILES)
    known: UploadFile | None = None
    topic_filter: bool = True
