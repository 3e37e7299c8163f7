FROM python:3.12-slim

# Chromium is for crawling result pages.
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium chromium-driver \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.lock pyproject.toml /source/
RUN pip install --no-cache-dir uv==0.14.0 \
    && uv pip install --system --no-cache --compile-bytecode --only-binary :all: \
        -r /source/pyproject.toml -c /source/requirements.lock

COPY . /source
RUN uv pip install --system --no-cache --compile-bytecode --no-deps /source \
    && useradd --uid 10001 --create-home coverfinder \
    && install -d -o coverfinder -m 700 /data /data/service /data/service/redis

USER 10001
ENV COVERFINDER_DATA=/data
VOLUME /data
EXPOSE 8420
ENTRYPOINT ["coverfinder"]
CMD ["serve", "--web-only"]
