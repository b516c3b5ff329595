# Build from the repository's root: docker build --file deploy/Dockerfile --tag lector-xapi .
FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv
COPY . /source
RUN python -m venv /opt/lector \
    && uv pip install --no-cache --compile-bytecode --python /opt/lector --torch-backend cpu /source

FROM python:3.11-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libreoffice-impress libreoffice-writer libreoffice-math libseccomp2 \
        fonts-crosextra-carlito fonts-crosextra-caladea fonts-liberation fonts-noto-cjk \
        tesseract-ocr tesseract-ocr-jpn \
    && rm -r /var/lib/apt/lists/*
RUN useradd --uid 10001 --home-dir /var/lib/lector lector \
    && install --directory --owner lector /var/lib/lector /var/cache/lector
COPY --from=build /opt/lector /opt/lector
ENV PATH=/opt/lector/bin:$PATH \
    HF_HOME=/var/cache/lector/models \
    LECTOR_CACHE_DIR=/var/cache/lector/slides \
    LECTOR_SERVICE__HOST=0.0.0.0 \
    LECTOR_SERVICE__PORT=9464 \
    LECTOR_WEB__HOST=0.0.0.0
USER 10001
WORKDIR /var/lib/lector
# Back the first one up: it holds the only copy of the decks that teachers uploaded.
VOLUME ["/var/lib/lector", "/var/cache/lector"]
EXPOSE 8000 9464
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import os, urllib.request as web; web.build_opener(web.ProxyHandler({})).open('http://127.0.0.1:%s/healthz' % os.environ['LECTOR_SERVICE__PORT'], timeout=5)"]
ENTRYPOINT ["lector"]
CMD ["run"]
