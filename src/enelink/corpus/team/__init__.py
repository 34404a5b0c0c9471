"""What several people have decided about the same documents, and what follows from it.

`copies` is the model. `originals` and `storage` fill it from the documents and from people's files, and
`merging` derives the disputes and the answers to export.
"""
