flows:
  - name: upload a file
    covers: [code.edit]
    as: dana
    steps:
      - use: make dana's repo
        bind: { "user:dana": "user:dana", "repo:app": "repo:app" }
      - goto: /dana/app/_upload/main
      - upload: { role: button, name: Drop files or click here to upload. }
        file: files/packing-list.txt
      - see: { text: Copy link }
      - click: { role: button, name: Commit Changes }
      - url: /dana/app/src/branch/main*
      - get: /api/v1/repos/dana/app/raw/packing-list.txt
    finally:
      - use: purge dana

  - name: read and download a file
    covers: [code.read]
    as: anonymous
    steps:
      - goto: /acme/handbook/src/branch/main/README.md
      - see: { role: heading, name: handbook }
      - hover: { role: link, name: Download file }
      - see: { role: tooltip, name: Download file }
      - download: { role: link, name: Download file }
