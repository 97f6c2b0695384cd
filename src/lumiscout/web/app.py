"""The application: pages, API and guard put together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import QueryParams

from lumiscout import __version__
from lumiscout.activators.registry import ACTIVATORS
from lumiscout.errors import LumiscoutError
from lumiscout.prediction.loading import open_models
from lumiscout.report.html.environment import assets
from lumiscout.report.show import Models
from lumiscout.web import api, host_page, job_pages, known_page, recipe_page, sweep_page
from lumiscout.web.answers import Answers
from lumiscout.web.guard import Guard
from lumiscout.web.jobs import BusyError, Jobs, Limits
from lumiscout.web.rendering import ASSETS, page
from lumiscout.web.uploads import Uploads
from lumiscout.web.wording import reason


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.jobs.prepare()
    yield
    app.state.jobs.close()


def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        problems = (
            f"{'.'.join(map(str, p['loc'][1:2] or p['loc']))}: {reason(p)}" for p in error.errors()[:5]
        )
        return JSONResponse({"detail": "; ".join(problems)}, 422)
    return JSONResponse({"detail": str(error)}, 429 if isinstance(error, BusyError) else 422)


def _reference(request: Request) -> Response:
    return page("reference.html", "API", schema=request.app.openapi())


def create_app(model: Models = (), host: str = "127.0.0.1", limits: Limits | None = None) -> FastAPI:
    """The app, with its models and fonts loaded. `host` is the address on which it will listen."""
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(title="lumiscout", version=__version__, docs_url=None, redoc_url=None, lifespan=_lifespan)
    app.state.answers = Answers(open_models(model))
    app.state.jobs = Jobs(limits)
    app.state.uploads = Uploads()
    app.state.turn = asyncio.Lock()
    for router in (
        host_page.router,
        known_page.router,
        sweep_page.router,
        recipe_page.router,
        job_pages.router,
        api.router,
    ):
        app.include_router(router)
    app.add_api_route("/docs", _reference, include_in_schema=False)
    for kind in (LumiscoutError, RequestValidationError):
        app.add_exception_handler(kind, _refused)
    app.add_middleware(Guard, host=host, policy=assets(ASSETS).policy)
    for activator in ACTIVATORS:
        host_page.host_page(app.state, QueryParams({"host": f"CaS:{activator}"}))
    return app
