# Only Spack can import its modules.
# mypy: ignore-errors
from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import depends_on, license, requires, resource, variant, version


class Partitur(CMakePackage):
    """Measures parallel programs, and says where they wait and why. It has the
    commands and file formats of Score-P and Scalasca."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("mpi", default=True, description="Measure MPI")
    variant("papi", default=True, description="Read hardware counters through PAPI")
    variant("cuda", default=False, description="Measure CUDA")

    depends_on("c", type="build")
    depends_on("cmake@3.20:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.9:", type="build")
    depends_on("help2man", type="build")

    depends_on("elfutils")
    depends_on("expat")
    depends_on("jansson")
    depends_on("libiberty+pic")
    depends_on("otf2@3:")
    depends_on("zlib-api")
    depends_on("opari2", type="run")

    depends_on("mpi", when="+mpi")
    depends_on("papi", when="+papi")
    depends_on("cuda@12:", when="+cuda")

    # One header of it is compiled in.
    resource(name="stb", git="https://github.com/nothings/stb.git",
             commit="af1a5bc352164740c1cc1354942b1c6b72eacb8a", placement="stb")

    requires("platform=linux")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define("STB_INCLUDE_DIR", f"{self.stage.source_path}/stb"),
            self.define("PARTITUR_MPI_COMPILERS", self.spec["mpi"].mpicc if self.spec.satisfies("+mpi") else ""),
            self.define_from_variant("PARTITUR_CUDA", "cuda"),
        ]
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define("CUDAToolkit_ROOT", self.spec["cuda"].prefix))
        if self.spec.satisfies("~papi"):
            arguments.append(self.define("PAPI_LIBRARY", "OFF"))
        return arguments
