"""Compiled Jinja templates, kept between commands: compiling takes longer than a small report's pages."""

from jinja2.bccache import Bucket, BytecodeCache

from reportgen.present.cache import cache_folder, read_kept, write_kept


class KeptBytecode(BytecodeCache):
    """Unlike Jinja's own, it does without a cache folder that is missing, read-only or damaged."""

    def load_bytecode(self, bucket: Bucket) -> None:
        if kept := read_kept(cache_folder() / bucket.key):
            bucket.bytecode_from_string(kept)

    def dump_bytecode(self, bucket: Bucket) -> None:
        write_kept(cache_folder() / bucket.key, bucket.bytecode_to_string())
