# From the repository's root: docker build -f deploy/Dockerfile -t dropleaf .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/dropleaf && /opt/dropleaf/bin/pip install --no-cache-dir /source

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home dropleaf
COPY --from=build /opt/dropleaf /opt/dropleaf
ENV PATH=/opt/dropleaf/bin:$PATH \
    NUMBA_CACHE_DIR=/home/dropleaf/compiled \
    OPENBLAS_NUM_THREADS=1
USER 10001
WORKDIR /home/dropleaf
# Compile the decoder now. On another kind of processor, a container compiles it again as it starts.
RUN python -c "import dropleaf; dropleaf.compress_text('The ferry, which was late, left. Nobody minded.')"
ENTRYPOINT ["dropleaf"]
CMD ["worker"]
