"""What the pages of both servers load: scripts, their Japanese wording, and the types' Japanese names."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from enelink.ene.hierarchy import JAPANESE


def add_shared_files(app: FastAPI) -> None:
    """Serve them under `/shared`."""

    @app.get("/shared/type-names.json", include_in_schema=False)
    async def type_names() -> dict[str, str]:
        return JAPANESE

    app.mount("/shared", StaticFiles(directory=Path(__file__).parent / "shared"))
