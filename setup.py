"""The one thing that pyproject.toml cannot say: the manual in docs/ goes into the package, as gazeweb/docs."""

from setuptools import find_namespace_packages, setup

setup(
    packages=[
        *find_namespace_packages(include=["gazeweb*", "studies*", "processing*"], exclude=["*.__pycache__"]),
        "gazeweb.docs",
    ],
    package_dir={"gazeweb.docs": "docs"},
    package_data={"": ["*", "static/**/*"], "gazeweb.docs": ["*.md", "examples/*.*"]},
)
