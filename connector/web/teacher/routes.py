"""The teacher's addresses. A session is good only under its own role and course, so these need no more."""

from fastapi import APIRouter

from lector.connector.web.teacher import analytics, downloads, heatmap, skipped, slides, topics

router = APIRouter(prefix="/teacher/{course:int}")
router.get("/")(heatmap.heat_map)
router.get("/contact")(analytics.contact)
router.get("/skipped")(skipped.skipped)
router.get("/slides")(slides.slides)
router.get("/prerequisites")(analytics.prerequisites)
router.get("/topics")(topics.topics)
router.post("/topics")(topics.change_topics)
router.get("/downloads")(downloads.downloads)
router.get("/downloads/{table}.csv")(downloads.download)
